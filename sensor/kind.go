package sensor

import "github.com/orrery/orrery/schema"

// Kind joins one declared kind of sensor to a game's world, of type W.
type Kind[W any] struct {
	apply, read func(W, *Sensor)
}

// Define makes a Kind from its two pieces. A and S are the kind's generated
// auth and sense structs.
//
// apply changes the world until it agrees with both auth and sense, and does
// nothing if it already agrees. That one rule covers a command from the script,
// a new host whose duplicas are stale, and an empty bubble being restored.
// Nothing that it does may count as an event: a unit that it removes is no kill.
//
// read sets sense from the world. It is nil for a kind that senses nothing.
func Define[W, A, S any](
	apply func(world W, s *Sensor, auth *A, sense *S),
	read func(world W, s *Sensor, sense *S),
) Kind[W] {
	kind := Kind[W]{
		apply: func(world W, s *Sensor) { apply(world, s, schema.View[A](s.Auth), schema.View[S](s.Sense)) },
	}
	if read != nil {
		kind.read = func(world W, s *Sensor) { read(world, s, schema.View[S](s.Sense)) }
	}
	return kind
}

// Kinds holds the kinds that a game's world supports, by their names in the
// schema. A sensor of any other kind keeps the state that its script gave it.
type Kinds[W any] map[string]Kind[W]

// Apply makes the world agree with s.
func (k Kinds[W]) Apply(world W, s *Sensor) {
	if kind, ok := k[s.Kind.Name]; ok {
		kind.apply(world, s)
	}
}

// Read sets s.Sense from the world.
func (k Kinds[W]) Read(world W, s *Sensor) {
	if kind := k[s.Kind.Name]; kind.read != nil {
		kind.read(world, s)
	}
}
