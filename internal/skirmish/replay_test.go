package skirmish

import (
	"bytes"
	"testing"

	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/level"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// An audit starts cold from a keyframe, and never publishes. Its host has warm caches, and does.
func TestAWorldThatWasLoadedPlaysAsOneThatRanOn(t *testing.T) {
	for seed := range uint64(4) {
		host, audit := newBrawl(t, seed, 4), newBrawl(t, seed, 4)
		mobs := [2]mob{{dice: fixed.Rand(seed)}, {dice: fixed.Rand(seed)}}
		for _, r := range []*rig{host, audit} {
			exit, _ := r.level.Find("e")
			r.level.Exits = []level.Exit{{Place: exit, To: "beyond"}}
			r.bubble.MaxAI = 20
			r.migrate(r.duplicas())
		}
		for round := range 40 {
			state := audit.Save(nil)
			audit.world = audit.newWorld()
			if err := audit.Load(state); err != nil {
				t.Fatalf("seed %d, round %d: %v", seed, round, err)
			}
			for i, r := range []*rig{host, audit} {
				for range 3 {
					disturb(r, &mobs[i].dice)
					mobs[i].run(r, 5)
					if r == host {
						r.duplicas()
						r.peek(r.sensors[round%len(r.sensors)])
						r.Save(nil)
					}
				}
			}
			if !bytes.Equal(host.Save(nil), audit.Save(nil)) {
				t.Fatalf("seed %d: the worlds differ after round %d", seed, round)
			}
		}
	}
}

// disturb does one of the things that a script or a roster can.
func disturb(r *rig, dice *fixed.Rand) {
	places := []string{"D", "a", "c", "g", "z", "f"}
	place, squad := places[dice.IntN(len(places))], r.sensors[5+dice.IntN(3)]
	seat := &r.seats[dice.IntN(len(r.seats))]
	switch dice.IntN(8) {
	case 0:
		r.Apply(r.declare("door", place))
	case 1, 2:
		for _, s := range r.sensors {
			if s.Kind.Name == "door" {
				r.command(s, [...]string{"open", "close"}[dice.IntN(2)])
			}
		}
	case 3:
		r.command(squad, "place")
	case 4:
		r.command(squad, "move", int64(r.place(place)))
	case 5:
		seat.Away = !seat.Away
	case 6:
		seat.Player, seat.Entry = seat.Player+schema.Player(len(r.seats)), r.place("e")
		seat.Moved, seat.At = dice.IntN(2) == 0, fixed.Vec3{X: fixed.Int(dice.IntN(1<<20) - 1<<19), Y: fixed.Int(dice.IntN(15))}
	case 7:
		r.sensors = r.sensors[:max(len(r.sensors)-1, 10)]
		var kept []sensor.ID
		for _, s := range r.sensors {
			kept = append(kept, s.ID)
		}
		r.Keep(kept)
	}
	r.Seat(r.seats)
}
