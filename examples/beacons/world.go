package main

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/level"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// stride is how far a walker goes in a tick: 7.5 m/s, in whole steps of its position.
const stride = fixed.One / 4

// A world is one bubble's client.Simulation.
type world struct {
	level *level.Level
	state
}

// state is all that changes, and so all that a host hands over.
type state struct {
	Bodies []body
	Fires  map[sensor.ID]fire
	LastID replica.ID
}

type body struct {
	ID   replica.ID
	Seat client.Seat
	Walker
}

func newWorld(bubble client.Bubble) (client.Simulation, error) {
	if bubble.Level.Grid == nil {
		return nil, errors.New("every bubble of this game needs a map")
	}
	return &world{bubble.Level, state{Fires: map[sensor.ID]fire{}}}, nil
}

func (w *world) body(player schema.Player) *body {
	if i := slices.IndexFunc(w.Bodies, func(b body) bool { return b.Seat.Player == player }); i >= 0 {
		return &w.Bodies[i]
	}
	return nil
}

func (w *world) Seat(seats []client.Seat) {
	bodies, spawn := make([]body, len(seats)), w.level.Places[w.level.Spawn].Stand
	for i, seat := range seats {
		if b := w.body(seat.Player); b != nil {
			bodies[i] = body{b.ID, seat, b.Walker}
		} else {
			w.LastID++
			bodies[i] = body{w.LastID, seat, Walker{X: spawn.X, Y: spawn.Y}}
		}
	}
	w.Bodies = bodies
}

func (w *world) Step(_ uint32, inputs []client.Input) {
	for _, input := range inputs {
		if b := w.body(input.Player); b != nil {
			w.walk(&b.Walker, schema.View[Controls](input.Record))
		}
	}
	w.stepFires()
}

// Predict shares walk with Step, so a player's own station agrees with the host.
func (w *world) Predict(avatar, input []byte, _ *replica.World) {
	w.walk(schema.View[Walker](avatar), schema.View[Controls](input))
}

func (w *world) walk(walker *Walker, controls *Controls) {
	to := walker.position().Add(fixed.Vec2{X: controls.MoveX, Y: controls.MoveY}.Scale(stride))
	if !w.level.Grid.Solid(to.X.Floor(), to.Y.Floor()) {
		walker.X, walker.Y = to.X, to.Y
	}
}

func (w *Walker) position() fixed.Vec2 { return fixed.Vec2{X: w.X, Y: w.Y} }

// occupied reports whether a player whom a sensor concerns is in a place.
func (w *world) occupied(place schema.Place, id sensor.ID) bool {
	return slices.ContainsFunc(w.Bodies, func(b body) bool {
		return !b.Seat.Away && id.Concerns(b.Seat.Team) && w.level.Places[place-1].Contains(fixed.Vec3{X: b.X, Y: b.Y})
	})
}

func (w *world) Apply(s *sensor.Sensor) { kinds.Apply(w, s) }
func (w *world) Read(s *sensor.Sensor)  { kinds.Read(w, s) }

func (w *world) Keep(sensors []sensor.ID) {
	maps.DeleteFunc(w.Fires, func(id sensor.ID, _ fire) bool { return !slices.Contains(sensors, id) })
}

func (w *world) Publish(objects *replica.World) {
	for _, b := range w.Bodies {
		objects.Add(replica.Object{ID: b.ID, Class: Schema.Classes[ClassWalker], Owner: b.Seat.Player, Record: schema.Bytes(&b.Walker)})
	}
}

// Adopt needs only the walkers. The fires come back when their sensors are applied.
func (w *world) Adopt(duplicas *replica.World) {
	w.state = state{Fires: map[sensor.ID]fire{}}
	for o := range duplicas.All() {
		w.Bodies = append(w.Bodies, body{o.ID, client.Seat{Player: o.Owner}, *schema.View[Walker](o.Record)})
		w.LastID = o.ID
	}
}

func (w *world) Save(dst []byte) []byte {
	saved, _ := json.Marshal(w.state) // it holds only whole numbers
	return append(dst, saved...)
}

// Load checks what it is given, since that comes from another player's machine.
func (w *world) Load(saved []byte) error {
	var loaded state
	if err := json.Unmarshal(saved, &loaded); err != nil {
		return err
	}
	valid := loaded.Fires != nil
	for _, f := range loaded.Fires {
		valid = valid && f.Place > 0 && int(f.Place) <= len(w.level.Places)
	}
	if !valid {
		return errors.New("the saved fires do not fit this map")
	}
	w.state = loaded
	return nil
}
