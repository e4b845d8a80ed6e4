// Command cheater hosts an activity dishonestly, so that the console's tests have
// a case to look at. It plays until its station stops, or for five minutes.
//
//	cheater URL TOKEN ACTIVITY CHEAT
package main

import (
	"log"
	"os"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/cheat"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/transport/native"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: cheater URL TOKEN ACTIVITY CHEAT")
	}
	kind, err := cheat.Parse(os.Args[4])
	if err != nil {
		log.Fatal(err)
	}
	config := client.Config{Game: skirmish.Game, Token: os.Args[2], Bot: skirmish.Game.NewBot(1)}
	liar := cheat.New(kind, 1)
	liar.Once = true
	liar.Install(&config)
	session := client.Connect(config, native.Dialer(os.Args[1], native.Options{}))
	session.Do(func(station *client.Station, _ time.Time) { station.Play(os.Args[3]) })
	for end := time.Now().Add(5 * time.Minute); time.Now().Before(end); time.Sleep(time.Second) {
		if err := session.Status().Err; err != nil {
			log.Fatal(err)
		}
	}
}
