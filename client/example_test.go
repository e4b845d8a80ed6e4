package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/sensor"
	"github.com/orrery/orrery/server"
	"github.com/orrery/orrery/transport/native"
)

// A player signs in, connects, and founds a fireteam that friends can join.
func ExampleConnect() {
	data, _ := os.MkdirTemp("", "orrery")
	defer os.RemoveAll(data)
	node, err := server.Start(context.Background(), server.Config{Game: os.DirFS("../server/testdata/game"), Data: data, Listen: "127.0.0.1:0"})
	if err != nil {
		log.Panic(err)
	}
	defer node.Close()

	response, err := http.Post(node.URL()+"/v1/auth/guest", "application/json", strings.NewReader(`{"name": "Ada"}`))
	if err != nil {
		log.Panic(err)
	}
	defer response.Body.Close()
	var guest struct{ Token string }
	if err := json.NewDecoder(response.Body).Decode(&guest); err != nil {
		log.Panic(err)
	}

	// To enter a bubble, a game also needs NewSimulation: see examples/beacons.
	config := client.Config{Game: client.Game{Schema: sensor.Schema}, Token: guest.Token}
	session := client.Connect(config, native.Dialer(node.URL(), native.Options{}))
	defer session.Close()
	session.Do(func(station *client.Station, _ time.Time) { station.Form() })

	// A game looks at the status in each frame.
	for range time.Tick(client.TickTime) {
		status := session.Status()
		if status.Err != nil {
			log.Panic(status.Err)
		}
		if status.Settled {
			fmt.Println(status.Name, "is", status.Link, "in a fireteam of", len(status.Fireteam.Members))
			break
		}
	}
	// Output: Ada is online in a fireteam of 1
}

// A game with its own loop and sockets drives a Station, which does no I/O.
func ExampleStation() {
	station := client.NewStation(client.Config{Game: client.Game{Schema: sensor.Schema}, Token: "a token"})
	now := time.Unix(0, 0)

	next := station.Tick(now)
	fmt.Println("dial:", station.Output().Dial, "and tick again in", next.Sub(now).Round(time.Millisecond))

	// The caller dials, and from then on passes each packet that arrives to Receive.
	station.Opened(now)
	fmt.Println("packets to send:", len(station.Output().Packets))
	// Output:
	// dial: true and tick again in 33ms
	// packets to send: 1
}
