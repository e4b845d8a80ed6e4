package actor

import (
	"math/rand/v2"
	"time"
)

// Turn is one call of an actor: what the runtime tells it, and what it asks for
// in return. A test can make a Turn, call an actor, and read the Effects.
type Turn struct {
	Self ID
	Now  time.Time

	// Rand is unpredictable on a node, and seeded in a simulation.
	Rand *rand.Rand

	Effects Effects
}

// Effects is what a turn asks of its runtime, which commits the change to the
// journal first. The messages leave only when this turn's change and every
// earlier turn's are durable.
type Effects struct {
	// Truncate drops the journal's records before Records are added.
	Truncate bool
	Records  [][]byte
	Messages []Envelope

	// Alarm is the earliest time given to WakeAt, or zero.
	Alarm time.Time

	// Timers are set in order. One with no Due time is stopped.
	Timers []Timer

	// Notices go to the observers, after Messages.
	Notices []any

	Residency Residency

	// Expiry is the time given to Expire, or zero.
	Expiry time.Duration
}

// Envelope is a message and its address.
type Envelope struct {
	To      ID
	Message any
}

// Residency is a change to how long an actor stays active.
type Residency uint8

// An actor that is neither pinned nor waiting for an alarm is put away after a
// while without messages.
const (
	Unchanged Residency = iota
	Pinned              // see [Turn.Pin]
	Unpinned            // see [Turn.Unpin]
	Stopped             // see [Turn.Stop]
)

// Append adds a record to a durable actor's journal. The runtime owns the bytes from here on.
func (t *Turn) Append(record []byte) {
	t.Effects.Records = append(t.Effects.Records, record)
}

// Rewrite replaces the whole journal with one record.
func (t *Turn) Rewrite(record []byte) {
	t.Erase()
	t.Append(record)
}

// Erase empties the journal.
func (t *Turn) Erase() {
	t.Effects.Truncate = true
	t.Effects.Records = t.Effects.Records[:0]
}

// Expire has a finished actor's journal deleted once d has passed and the actor
// is not active. A later call sets a new time, and Pin cancels it. It does nothing
// if d is not positive, or if the actor is still pinned when the turn ends.
func (t *Turn) Expire(d time.Duration) { t.Effects.Expiry = d }

// Send sends a message once the journal is durable. One addressed to nobody is dropped.
func (t *Turn) Send(to ID, message any) {
	if !to.IsZero() {
		t.Effects.Messages = append(t.Effects.Messages, Envelope{to, message})
	}
}

// WakeAt asks for a call of Wake no later than at. An actor has one alarm, the
// earliest it has asked for, and Wake clears it: ask again for what is still
// to come. Alarms end with the activation.
func (t *Turn) WakeAt(at time.Time) {
	if t.Effects.Alarm.IsZero() || at.Before(t.Effects.Alarm) {
		t.Effects.Alarm = at
	}
}

// Pin keeps the actor active however long it is idle. A durable actor's pin is
// committed with its journal, so it is activated again after its node is lost.
func (t *Turn) Pin() { t.Effects.Residency = Pinned }

// Unpin undoes Pin.
func (t *Turn) Unpin() { t.Effects.Residency = Unpinned }

// Stop unpins the actor and puts it away once this turn's effects are carried
// out. A durable actor that stops with an empty journal leaves nothing stored.
func (t *Turn) Stop() { t.Effects.Residency = Stopped }
