package dispatch

import (
	"cmp"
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
	asleep                // put away, and waiting for a timer
	remote                // on another node, which gets its mail
)

// activation is an actor's stay in memory. It outlasts a stop or a fault for as
// long as there is mail to keep or a write to wait for.
type activation struct {
	id      actor.ID
	kind    *actor.Kind
	actor   actor.Actor // nil unless running
	mailbox []letter    // empty while running, unless the core is paused
	tenure  Tenure      // zero unless durable
	ledger  *ledger     // nil until it is needed
	owner   NodeID      // where it is, or is retiring to

	started, lastTurn time.Duration
	alarm, due        time.Duration // due is its first timer's
	timer             int           // its place in Core.timers

	// Its places in the open batch and the one in flight, counted from 1.
	open, flight int
	backlog      int

	faults int // in a row
	state  state
	pinned bool
	blank  bool // its journal is empty

	held      bool // its tenure has not ended
	releasing bool // its last write ends its tenure
	adoptable bool // its stored pin: it is pinned or has timers
	expiring  bool // it has called Expire
}

type letter struct {
	from    actor.ID
	message any
}

func (a *activation) uncommitted() bool { return a.open != 0 || a.flight != 0 }

func (c *Core) setHeld(a *activation, held bool) {
	if a.held {
		c.held--
	}
	if a.held, a.releasing = held, false; held {
		c.held++
	}
}

func (c *Core) activate(a *activation) {
	a.state = loading
	c.timers.set(a, never)
	switch {
	case !a.kind.Durable:
		c.start(a, Claim{})
	case !c.place(a):
		c.unclaimed = append(c.unclaimed, a)
	}
}

func (c *Core) start(a *activation, claim Claim) {
	a.state, a.started, a.alarm, a.due = running, c.clock, never, never
	a.tenure, a.pinned, a.adoptable = claim.Tenure, claim.Pinned, claim.Pinned
	a.blank = len(claim.Journal) == 0 && claim.Err == nil
	c.setHeld(a, a.kind.Durable && (claim.Err == nil || claim.Tenure != Tenure{}))
	err := c.takeTurn(a, func(t *actor.Turn) error {
		journal, err := c.readLedger(a, claim.Journal)
		if err := cmp.Or(claim.Err, err); err != nil {
			return err
		}
		a.actor = a.kind.New(a.id.Key)
		err = a.actor.Start(t, journal)
		if err == nil && t.Effects.Residency == actor.Stopped {
			// Keeping the mail would start it again, to stop again, for ever.
			c.discardMail(a, errStopped)
		}
		return err
	})
	if err != nil {
		c.refuseCallers(a, err)
		c.fault(a, err)
	}
	c.readMail(a)
}

// readMail empties the mailbox, unless the actor ends first. The rest is then for its successor.
func (c *Core) readMail(a *activation) {
	for a.state == running && !c.frozen(a) && len(a.mailbox) > 0 {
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
		c.drop(from, a.id, errBacklog)
		return
	}
	switch message := unwrap(message); m := message.(type) {
	case Revive, Moved:
	case Call:
		c.receiveCall(a, from, m)
	case actor.Observe:
		c.observe(a, from)
	case actor.Unobserve:
		a.openLedger().forgetObservers(c.clock, from)
	default:
		c.turnFor(a, from, from, message)
	}
}

// turnFor has the actor receive a sender's message, as if from another.
func (c *Core) turnFor(a *activation, sender, from actor.ID, message any) {
	err := c.takeTurn(a, func(t *actor.Turn) error {
		a.actor.Receive(t, from, message)
		return nil
	})
	if err != nil {
		c.refuse(sender, a.id, faultOf(err))
		c.fault(a, err)
	}
}

// takeTurn calls the actor and carries out what it asks for: all of it, or none if it returns an error.
func (c *Core) takeTurn(a *activation, call func(*actor.Turn) error) error {
	c.stats.Turns++
	t, effects := &c.turn, &c.turn.Effects
	t.Self, t.Now = a.id, c.now
	*effects = actor.Effects{Records: emptied(effects.Records), Messages: emptied(effects.Messages)}
	if err := c.try(a, call); err != nil {
		return err
	}

	a.pinned, a.lastTurn, a.due = a.pinAfter(effects), c.clock, never
	if a.ledger != nil && len(a.ledger.timers) > 0 {
		a.due = c.deadline(a.ledger.timers[0].Due)
	}
	if a.kind.Durable {
		c.store(a, effects)
	}
	c.send(a, effects.Messages)

	if effects.Residency == actor.Stopped {
		a.faults = 0
		c.retire(a)
		return nil
	}
	if !effects.Alarm.IsZero() {
		a.alarm = min(a.alarm, c.deadline(effects.Alarm))
	}
	c.timers.hasten(a, a.nextDeadline())
	return nil
}

func (a *activation) pinAfter(effects *actor.Effects) bool {
	return effects.Residency == actor.Pinned || effects.Residency == actor.Unchanged && a.pinned
}

// store adds a durable actor's turn to the open batch.
func (c *Core) store(a *activation, effects *actor.Effects) {
	if adoptable := a.pinned || a.due != never; adoptable != a.adoptable {
		w := c.openWrite(a)
		w.Repin, w.Pinned, w.Expire, a.adoptable = true, adoptable, 0, adoptable
	}
	if effects.Truncate || len(effects.Records) > 0 {
		c.write(a, effects)
	}
	if effects.Expiry > 0 && !a.adoptable {
		c.openWrite(a).Expire, a.expiring = effects.Expiry, true
	}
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
	if err := c.keepLedger(a, &c.turn); err != nil {
		return fmt.Errorf("%s: %w", a.id, err)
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

// emptied returns s with no elements, ready for reuse, and keeps nothing that they pointed to alive.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}
