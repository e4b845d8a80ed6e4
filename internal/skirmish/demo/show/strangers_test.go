package show

import (
	"slices"
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/rig"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/skirmish/demo"
	"github.com/orrery/orrery/internal/virtual"
)

func TestStrangersFinishAndPlayAgain(t *testing.T) {
	folder, err := content.Load(demo.Folder())
	if err != nil {
		t.Fatal(err)
	}
	r, err := rig.New(rig.Options{Game: skirmish.Game, Content: folder, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	parties := slices.Clone(strangers)
	for _, p := range parties {
		for range p.names {
			r.AddPlayer(virtual.Conditions{Delay: time.Millisecond}).Launch()
		}
	}
	onFirstRun := func(p *rig.Player) bool { return p.Station.Status().Fireteam.Run < 2 }
	for ; slices.ContainsFunc(r.Players, onFirstRun); r.Clock.Run(musterEvery) {
		players := r.Players
		for i := range parties {
			p := &parties[i]
			for member := range p.names {
				station := players[member].Station
				status := station.Status()
				ended := status.Fireteam.Outcome != "" && status.Fireteam.Outcome != client.Complete
				if err := p.steer(station, member == 0); err != nil || ended || r.Clock.Elapsed() > 20*time.Minute {
					t.Fatalf("%s: %v, with %+v", p.names[member], err, status)
				}
			}
			players = players[len(p.names):]
		}
	}
}
