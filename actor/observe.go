package actor

import "time"

// Observe makes its sender an observer of the actor, for the next ObserveFor.
// Observers are forgotten when an activation ends, so they repeat it often.
//
// The actor receives it only when the observer is new. It should answer with
// how things stand, which makes up for any notice that was lost.
type Observe struct{}

// Unobserve undoes Observe. The actor does not receive it.
type Unobserve struct{}

// ObserveFor is how long one [Observe] lasts.
const ObserveFor = 30 * time.Second

// Notify sends a message to each of the actor's observers, once the journal is durable.
func (t *Turn) Notify(message any) { t.Effects.Notices = append(t.Effects.Notices, message) }
