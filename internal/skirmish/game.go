// Package skirmish is the stock game: a top-down shooter, played together in
// bubbles or against each other in a [Match].
// docs/stock-game.md gives its rules, and skirmish.schema its state.
//
// It imports only Orrery's public packages, as any other game would. Once the
// units' numbers have been read it uses no float, clock or map order, so the
// same calls give the same bytes on every machine.
package skirmish

//go:generate go run ../codegen/gen skirmish.schema

import (
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/level"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/rollback"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
	"github.com/orrery/orrery/sim"
)

// Game is the stock game.
var Game = client.Game{
	Schema: Schema, NewSimulation: newSimulation, NewBot: newBot, Deterministic: true, Revision: 1,
	Modes: []rollback.Mode{versus.mode(), blitz.mode()},
}

var kinds = sensor.Kinds[*world]{
	"squad":  sensor.Define(applySquad, readSquad),
	"health": sensor.Define(applyHealth, readHealth),
	"door":   sensor.Define(applyDoor, nil),
	"switch": sensor.Define(applySwitch, readSwitch),
	"zone":   sensor.Define(applyZone, readZone),
	"flag":   sensor.Define(applyFlag, readFlag),
	"team":   sensor.Define(applyTeam, readTeam),
}

// A world is one bubble's simulation. All that changes is in the frame; the
// rest is constant, or follows from the frame.
type world struct {
	level  *level.Level
	breeds []breed
	seed   uint64

	maxUnits int

	// Only a host needs these, so wake makes them on first use.
	frame  *sim.Frame
	ground *ground
	claims []claim // scratch

	// predicted has the doors as the duplicas show them.
	predicted *ground
}

func newSimulation(bubble client.Bubble) (client.Simulation, error) {
	breeds, err := newBreeds(bubble.Units)
	if err != nil {
		return nil, err
	}
	w := &world{level: bubble.Level, breeds: breeds, seed: bubble.Seed, maxUnits: MaxUnits}
	if bubble.MaxAI > 0 {
		w.maxUnits = min(bubble.MaxAI, MaxUnits)
	}
	return w, nil
}

func (w *world) wake() {
	if w.frame == nil {
		w.frame, w.ground = layout.NewFrame(), newGround(w.level)
		w.ground.findExits()
		globals.Get(w.frame).Dice = int64(w.seed)
	}
}

func (w *world) Step(tick uint32, inputs []client.Input) {
	w.wake()
	globals.Get(w.frame).Tick = tick
	w.stepAvatars(inputs)
	w.stepSquads()
	w.stepUnits()
	w.stepBolts()
	w.stepTeams()
	w.stepFlags()
	w.stepZones()
}

func (w *world) Apply(s *sensor.Sensor) {
	w.wake()
	kinds.Apply(w, s)
}

func (w *world) Read(s *sensor.Sensor) {
	w.wake()
	kinds.Read(w, s)
}

func (w *world) Keep(sensors []sensor.ID) {
	w.wake()
	for _, p := range pools {
		p.keep(w.frame, sensors)
	}
	w.syncDoors()
}

func (w *world) Save(dst []byte) []byte {
	w.wake()
	return w.frame.Save(dst)
}

func (w *world) Load(state []byte) error {
	w.wake()
	if err := w.frame.Load(state); err != nil {
		return err
	}
	w.syncDoors()
	return nil
}

func (w *world) Predict(avatar, input []byte, duplicas *replica.World) {
	if w.predicted == nil {
		w.predicted = newGround(w.level)
	}
	w.predicted.follow(duplicas)
	a, in := schema.View[Avatar](avatar), controlsOf(input)
	if shot, fired := a.control(&in, w.predicted); fired {
		for o := range duplicas.All() {
			if o.Class.Index == ClassUnit {
				u := schema.View[Unit](o.Record)
				shot.strike(u.pos(), u.Size)
			}
		}
		a.show(&shot)
	}
}
