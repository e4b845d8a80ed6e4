package actor

import "time"

// Timer is the message that an actor receives from itself when a timer is due.
type Timer struct {
	Name string
	Due  time.Time
}

// SetTimer asks for a [Timer] at that time, in place of any with the same name.
//
// A durable actor's timers are committed with its journal. They outlast Stop,
// being put away and the loss of a node, and each takes effect exactly once,
// though it may be late. Other actors' timers end with the activation.
func (t *Turn) SetTimer(name string, at time.Time) {
	if at.IsZero() {
		at = time.Unix(0, 0) // as much in the past, and not mistaken for StopTimer
	}
	t.Effects.Timers = append(t.Effects.Timers, Timer{name, at})
}

// StopTimer undoes SetTimer.
func (t *Turn) StopTimer(name string) { t.Effects.Timers = append(t.Effects.Timers, Timer{Name: name}) }
