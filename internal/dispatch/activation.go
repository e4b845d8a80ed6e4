package dispatch

import (
	"fmt"
	"runtime/debug"
	"time"

	"github.com/orrery/orrery/actor"
)

type state uint8

const (
	absent   state = iota // just made, or forgotten
	loading               // waiting for its claim
	running               // taking turns
	retiring              // ended, and waiting for its last write
	resting               // faulted, and waiting to try again
)

// activation is an actor's stay in memory. It outlasts a stop or a fault for as
// long as there is mail to keep or a write to wait for.
type activation struct {
	id      actor.ID
	kind    *actor.Kind
	actor   actor.Actor // nil unless running
	mailbox []letter    // empty while running
	tenure  Tenure      // zero unless durable

	started, lastTurn time.Duration
	alarm             time.Duration
	timer             int // its place in Core.timers

	// Its places in the open batch and the one in flight, counted from 1.
	open, flight int
	backlog      int

	faults int // in a row
	state  state
	pinned bool
	blank  bool // its journal is empty
}

type letter struct {
	from    actor.ID
	message any
}

func (a *activation) uncommitted() bool { return a.open != 0 || a.flight != 0 }

func (c *Core) activate(a *activation) {
	a.state = loading
	if a.kind.Durable {
		c.unclaimed = append(c.unclaimed, a)
		return
	}
	c.start(a, Claim{})
}

func (c *Core) start(a *activation, claim Claim) {
	a.state, a.started, a.alarm = running, c.clock, never
	a.tenure, a.pinned = claim.Tenure, claim.Pinned
	a.blank = len(claim.Journal) == 0 && claim.Err == nil
	c.takeTurn(a, func(t *actor.Turn) error {
		if claim.Err != nil {
			return claim.Err
		}
		a.actor = a.kind.New(a.id.Key)
		err := a.actor.Start(t, claim.Journal)
		if err == nil && t.Effects.Residency == actor.Stopped {
			// Keeping the mail would start it again, to stop again, for ever.
			c.discardMail(a, "the actor stopped as it started")
		}
		return err
	})
	c.readMail(a)
}

// readMail empties the mailbox, unless the actor ends first. The rest is then for its successor.
func (c *Core) readMail(a *activation) {
	for a.state == running && len(a.mailbox) > 0 {
		next := a.mailbox[0]
		a.mailbox = a.mailbox[1:]
		c.queued--
		c.receive(a, next.from, next.message)
	}
	if len(a.mailbox) == 0 {
		a.mailbox = nil
	}
}

func (c *Core) receive(a *activation, from actor.ID, message any) {
	if c.backlogged(a) {
		c.drop(a.id, "too much is waiting to be committed")
		return
	}
	c.takeTurn(a, func(t *actor.Turn) error {
		a.actor.Receive(t, from, message)
		return nil
	})
}

// takeTurn calls the actor and carries out what it asks for: all of it, or none if it faults.
func (c *Core) takeTurn(a *activation, call func(*actor.Turn) error) {
	c.stats.Turns++
	t, effects := &c.turn, &c.turn.Effects
	t.Self, t.Now = a.id, c.now
	*effects = actor.Effects{Records: emptied(effects.Records), Messages: emptied(effects.Messages)}
	if err := c.try(a, call); err != nil {
		c.fault(a, err)
		return
	}

	pinned := effects.Residency == actor.Pinned || effects.Residency == actor.Unchanged && a.pinned
	if a.kind.Durable && pinned != a.pinned {
		w := c.openWrite(a)
		w.Repin, w.Pinned, w.Expire = true, pinned, 0
	}
	if a.kind.Durable && (effects.Truncate || len(effects.Records) > 0) {
		c.write(a, effects)
	}
	if a.kind.Durable && effects.Expiry > 0 && !pinned {
		w := c.openWrite(a)
		w.Expire, w.Release = effects.Expiry, effects.Residency == actor.Stopped
	}
	a.pinned, a.lastTurn = pinned, c.clock
	c.send(a, effects.Messages)

	if effects.Residency == actor.Stopped {
		a.faults = 0
		c.retire(a)
		return
	}
	if !effects.Alarm.IsZero() {
		a.alarm = min(a.alarm, c.deadline(effects.Alarm))
	}
	c.timers.hasten(a, a.nextDeadline())
}

func (c *Core) try(a *activation, call func(*actor.Turn) error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = c.panicked(a.id, value)
		}
	}()
	if err := call(&c.turn); err != nil {
		return fmt.Errorf("starting %s: %w", a.id, err)
	}
	switch size := weigh(c.turn.Effects.Records); {
	case size > 0 && !a.kind.Durable:
		return fmt.Errorf("%s appended to a journal, but its kind is not durable", a.id)
	case size > MaxTurnBytes:
		return fmt.Errorf("%s appended %d bytes in one turn; the limit is %d", a.id, size, MaxTurnBytes)
	}
	return nil
}

func (c *Core) panicked(id actor.ID, value any) error {
	err := fmt.Errorf("%s panicked: %v\n%s", id, value, debug.Stack())
	if c.config.Panicked != nil {
		c.config.Panicked(err)
	}
	return err
}

// fault ends an activation. Its earlier turns were sound, so their writes and messages still go out.
func (c *Core) fault(a *activation, err error) {
	c.stats.Faults++
	if c.clock-a.started >= FaultMemory {
		a.faults = 0
	}
	a.faults++
	c.config.Log.Error("an actor failed", "actor", a.id.String(), "attempt", a.faults, "error", err)
	c.retire(a)
}

// retire ends an activation. The next cannot begin until this one's writes are
// durable, or it would read a journal without them and then fence them out.
func (c *Core) retire(a *activation) {
	a.state, a.actor = retiring, nil
	c.timers.set(a, never)
	if a.kind.Durable && a.blank && !a.pinned {
		c.openWrite(a).Remove = true
	}
	if !a.uncommitted() {
		c.retired(a)
	}
}

func (c *Core) retired(a *activation) {
	switch {
	case a.faults > 0 && (a.faults < MaxAttempts || a.pinned):
		a.state = resting
		c.timers.set(a, c.clock+Backoff(a.faults))
	case a.faults == 0 && len(a.mailbox) > 0:
		c.activate(a)
	default:
		c.forget(a)
	}
}

func (c *Core) forget(a *activation) {
	c.discardMail(a, "the actor could not take it")
	a.state, a.actor = absent, nil
	c.timers.remove(a)
	delete(c.actors, a.id)
}

func (c *Core) discardMail(a *activation, cause string) {
	for range a.mailbox {
		c.drop(a.id, cause)
	}
	c.queued -= len(a.mailbox)
	a.mailbox = nil
}

// Backoff returns how long to wait after that many failures in a row.
func Backoff(failures int) time.Duration {
	wait := MinRetry
	for ; failures > 1 && wait < MaxRetry; failures-- {
		wait *= 2
	}
	return min(wait, MaxRetry)
}

// emptied returns s with no elements, ready for reuse, and keeps nothing that they pointed to alive.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}
