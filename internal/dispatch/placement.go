package dispatch

import (
	"fmt"
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
)

// Peers is a core's way to the other nodes. This one is node zero.
type Peers interface {
	// Place says which node should claim a durable actor that this one has mail
	// for. The mail is forwarded if another node has sent it here.
	Place(id actor.ID, forwarded bool) NodeID

	// Live reports whether another node is still a member.
	Live(node NodeID) bool

	// Forward sends on a message that has made so many hops.
	Forward(node NodeID, from, to actor.ID, message any, hops int) error
}

// Forwarded is a message that has come from another node.
type Forwarded struct {
	Message any
	Via     NodeID // the last node, or zero if it is not a member
	Hops    int
}

// Revive activates an actor, which does not receive it.
type Revive struct{}

// Moved is addressed to an actor on a node that sent its mail the long way round.
type Moved struct{ Owner NodeID }

var errLost = fmt.Errorf("%w: %d nodes in turn did not have it", actor.ErrUnreachable, MaxHops)

// place finds a node for a durable actor that has mail and no tenure.
func (c *Core) place(a *activation) (elsewhere bool) {
	if c.config.Peers == nil || a.held || len(a.mailbox) == 0 {
		return false
	}
	_, forwarded := a.mailbox[len(a.mailbox)-1].message.(*Forwarded)
	node := c.config.Peers.Place(a.id, forwarded)
	if node != 0 {
		c.refer(a, node)
	}
	return node != 0
}

// refer remembers that an actor is on another node, and sends its mail there.
func (c *Core) refer(a *activation, node NodeID) {
	c.remote++
	c.setHeld(a, false)
	a.state, a.owner, a.started, a.lastTurn, a.faults = remote, node, c.clock, c.clock, 0
	c.timers.set(a, c.clock+IdleTimeout)
	for _, l := range c.takeMail(a) {
		c.forward(a, l.from, l.message)
	}
}

// doubt forgets where a remote actor is.
func (c *Core) doubt(a *activation) {
	c.remote--
	a.state, a.owner = absent, 0
	c.timers.set(a, never)
}

// stale reports whether a message casts doubt on where a remote actor is. It
// does if another node thought that the actor was here, unless this one has just
// found out. So does any message once the owner has gone.
func (c *Core) stale(a *activation, message any) bool {
	f, forwarded := message.(*Forwarded)
	return forwarded && (f.Via == a.owner || c.clock-a.started > freshFor) || !c.config.Peers.Live(a.owner)
}

func (c *Core) forward(a *activation, from actor.ID, message any) {
	hops := 0
	if f, ok := message.(*Forwarded); ok {
		message, hops = f.Message, f.Hops
		if f.Via != a.owner && f.Via != 0 {
			_ = c.config.Peers.Forward(f.Via, actor.ID{}, a.id, Moved{a.owner}, 0) // or its next message tells it
		}
	}
	err := errLost
	if hops < MaxHops {
		err = c.config.Peers.Forward(a.owner, from, a.id, message, hops)
	}
	if a.lastTurn = c.clock; err != nil {
		c.drop(from, a.id, err)
	}
}

// relocate takes another node's word for where an actor is, unless it is here.
func (c *Core) relocate(id actor.ID, message any) (wasMoved bool) {
	moved, ok := unwrap(message).(Moved)
	if a := c.actors[id]; ok && a != nil && a.state == remote {
		a.owner = moved.Owner
	}
	return ok
}

func unwrap(message any) any {
	if f, ok := message.(*Forwarded); ok {
		return f.Message
	}
	return message
}

// Evict ends the activations that choose picks. Once a durable actor's writes
// are committed and it is released, its mail goes to the node chosen for it,
// where it starts at once unless it was idle. Actors on their way in or out are not offered.
func (c *Core) Evict(now time.Time, choose func(actor.ID) (node NodeID, evict bool)) {
	c.setTime(now)
	for _, a := range c.all() {
		if a.state != running && a.state != resting && a.state != asleep {
			continue
		}
		node, evict := choose(a.id)
		if !evict {
			continue
		}
		if a.kind.Durable && (a.adoptable || a.state == running && a.alarm != never) {
			a.mailbox = slices.Insert(a.mailbox, 0, letter{message: Revive{}})
			c.queued++
		}
		a.owner, a.faults, a.due = node, 0, never
		c.retire(a)
	}
}

// Abandon ends every durable activation, because the node's right to them has
// gone to others. Their mail finds them wherever they now are.
func (c *Core) Abandon(now time.Time) {
	c.setTime(now)
	for _, a := range c.all() {
		held := a.held
		if c.setHeld(a, false); held && a.state != loading {
			a.faults, a.due = 0, never
			c.retire(a)
		}
	}
}

// Pause stops the turns of durable actors, or lets them go on. Their mail and their alarms wait.
func (c *Core) Pause(now time.Time, paused bool) {
	if paused == c.paused {
		return
	}
	c.setTime(now)
	if c.paused = paused; !paused {
		for _, a := range c.all() {
			c.readMail(a)
		}
	}
}

func (c *Core) frozen(a *activation) bool { return c.paused && a.kind.Durable }

// all returns the activations, in an order that is the same in every run.
func (c *Core) all() []*activation {
	all := make([]*activation, len(c.timers))
	for i, t := range c.timers {
		all[i] = t.owner
	}
	return all
}
