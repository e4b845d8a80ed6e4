package cheat

import (
	"bytes"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/level"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

const (
	// frail is the health that a cheat leaves a unit.
	frail = fixed.One / 16

	// leastJump is the shortest teleport worth making.
	leastJump = 3 * fixed.One
)

type stockSimulation interface {
	client.Simulation
	client.Locator
}

// world is a simulation that a cheat has got at.
type world struct {
	stockSimulation
	cheat *Cheat
	level *level.Level

	published replica.World // scratch

	// slain has the placing of each squad that it has reported dead.
	slain map[sensor.ID]uint32
}

func (w *world) Step(tick uint32, inputs []client.Input) {
	w.stockSimulation.Step(tick, inputs)
	w.cheat.pause--
	switch w.cheat.Kind {
	case Damage:
		w.cheat.attempt(w.wound)
	case Teleport:
		w.cheat.attempt(w.teleport)
	}
}

// Read reports a living squad as dead: for good, or for one report.
func (w *world) Read(s *sensor.Sensor) {
	w.stockSimulation.Read(s)
	if kind := w.cheat.Kind; kind != Kills && kind != Retract || s.Kind.Name != "squad" {
		return
	}
	sense := schema.View[sensor.SquadSense](s.Sense)
	if generation, ok := w.slain[s.ID]; ok && generation == s.Generation {
		sense.Alive = 0
	}
	w.cheat.attempt(func() bool {
		if sense.Alive == 0 {
			return false
		}
		if sense.Alive = 0; w.cheat.Kind == Kills {
			w.slain[s.ID] = s.Generation
		}
		return true
	})
}

// wound leaves the healthiest unit all but dead.
func (w *world) wound() bool {
	var victim *skirmish.Unit
	for o := range w.objects().All() {
		if o.Class.Index == skirmish.ClassUnit {
			if u := schema.View[skirmish.Unit](o.Record); !u.Shielded && (victim == nil || u.Health > victim.Health) {
				victim = u
			}
		}
	}
	if victim == nil || victim.Health < fixed.Half {
		return false
	}
	wounded := *victim
	wounded.Health = frail
	return w.edit(schema.Bytes(victim), schema.Bytes(&wounded))
}

// teleport puts the cheat's avatar at its objective.
func (w *world) teleport() bool {
	o, ok := w.objects().Avatar(w.cheat.player)
	place := int(w.cheat.goal.Place)
	if !ok || place == 0 || place > len(w.level.Places) {
		return false
	}
	moved, to := *schema.View[skirmish.Avatar](o.Record), w.level.Places[place-1].Stand
	if moved.Dead || to.XY().Sub(fixed.Vec2{X: moved.X, Y: moved.Y}).LenSq() < leastJump.Mul(leastJump) {
		return false
	}
	moved.X, moved.Y = to.X, to.Y
	return w.edit(o.Record, schema.Bytes(&moved))
}

func (w *world) objects() *replica.World {
	w.published.Reset(0)
	w.Publish(&w.published)
	return &w.published
}

// edit finds a record in the simulation's memory and writes over it.
func (w *world) edit(record, with []byte) bool {
	state := w.Save(nil)
	return bytes.Contains(state, record) && w.Load(bytes.Replace(state, record, with, 1)) == nil
}
