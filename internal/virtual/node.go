package virtual

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/dispatch"
)

// DefaultCommitDelay is about what a commit takes on a lightly loaded node.
const DefaultCommitDelay = 5 * time.Millisecond

// maxRounds bounds a chain of messages at one instant. A longer one is actors
// answering each other for ever, which would stop the clock.
const maxRounds = 100_000

// Port takes messages out of the actor world.
type Port = dispatch.Port

// Options describes a [Node].
type Options struct {
	Kinds []actor.Kind
	Ports map[string]Port
	Seed  uint64
	Log   *slog.Logger // nil discards

	// CommitDelay is how long each commit and claim takes; zero means DefaultCommitDelay.
	CommitDelay time.Duration

	// Drop loses the messages for which it returns true. Observe sees all the
	// others as they are delivered, to actors and ports alike. Either may be nil.
	Drop    func(from, to actor.ID, message any) bool
	Observe func(from, to actor.ID, message any)

	// Unsent, if set, sees the messages that a crash loses although the turns
	// that sent them were committed.
	Unsent func(from, to actor.ID, message any)

	// Panicked is told of a panic in an actor or a port, and the node then
	// carries on as a real one would. If it is nil, the run panics.
	Panicked func(error)
}

// Node runs actors in virtual time. Messages take no time, and commits do.
type Node struct {
	clock   *Clock
	disk    *Disk
	options Options
	core    *dispatch.Core
	rand    *rand.Rand
	crashed bool
	callers map[string]func(message any) // requests and observers

	inbox, spare []delivery
	stepping     bool      // a step is under way or scheduled for now
	alarm        time.Time // when the core will next be advanced
	claims       []actor.ID
	writes       []dispatch.Write

	// Method values, made once so that scheduling them allocates nothing.
	onStep, onAlarm, onClaimed, onCommitted func()
}

type delivery struct {
	from, to actor.ID
	message  any
}

// NewNode starts a node, which revives the disk's pinned actors once the clock
// runs. It panics if the kinds are not valid.
func NewNode(clock *Clock, disk *Disk, options Options) *Node {
	options.CommitDelay = cmp.Or(options.CommitDelay, DefaultCommitDelay)
	if options.Panicked == nil {
		options.Panicked = func(err error) { panic(err) }
	}
	// The time is part of the seed, so that a node restarted with the same
	// options does not hand out its predecessor's random numbers again.
	random := rand.New(rand.NewPCG(options.Seed, uint64(clock.elapsed)))
	n := &Node{clock: clock, disk: disk, options: options, rand: random, callers: map[string]func(any){}}
	n.onStep, n.onAlarm, n.onClaimed, n.onCommitted = n.step, n.ring, n.claimed, n.committed

	ports := map[string]Port{dispatch.CallerKind: n.answer}
	maps.Copy(ports, options.Ports)
	var err error
	n.core, err = dispatch.New(clock.now, dispatch.Config{
		Kinds: options.Kinds, Ports: ports, Log: options.Log,
		Rand: random, Route: n.route, Panicked: options.Panicked,
	})
	if err != nil {
		panic(err)
	}
	for _, id := range disk.list(disk.Pinned) {
		n.core.Revive(clock.now, id)
	}
	n.step()
	return n
}

// Send queues a message, to be delivered at this instant once the clock runs.
// A crashed node ignores it.
func (n *Node) Send(from, to actor.ID, message any) {
	if n.crashed {
		return
	}
	n.inbox = append(n.inbox, delivery{from, to, message})
	if !n.stepping {
		n.stepping = true
		n.clock.After(0, n.onStep)
	}
}

func (n *Node) route(from, to actor.ID, message any) {
	if n.crashed {
		n.lose(delivery{from, to, message})
	}
	n.Send(from, to, message)
}

func (n *Node) lose(d delivery) {
	if n.options.Unsent != nil {
		n.options.Unsent(d.from, d.to, d.message)
	}
}

// Crash stops the node for good. A commit in flight has landed or not, by the
// seed; either way the messages that waited for it are lost.
func (n *Node) Crash() {
	if n.crashed {
		return
	}
	n.crashed = true
	if n.writes != nil && n.rand.IntN(2) == 0 {
		n.disk.commit(n.clock.now, n.writes)
		// This waits, so that Unsent sees the messages already on their way first.
		n.clock.After(0, func() { n.core.Committed(n.clock.now) })
	}
}

// Active returns the actor if it is running, or nil.
func (n *Node) Active(id actor.ID) actor.Actor {
	if n.crashed {
		return nil
	}
	return n.core.Active(id)
}

// Each visits a kind's running actors in the order of their keys.
func (n *Node) Each(kind string, visit func(actor.ID, actor.Actor)) {
	for _, key := range n.core.Keys(kind) {
		id := actor.ID{Kind: kind, Key: key}
		if a := n.Active(id); a != nil {
			visit(id, a)
		}
	}
}

// Stats counts what the node has done, including the messages it dropped and the starts that failed.
func (n *Node) Stats() dispatch.Stats { return n.core.Stats() }

// step delivers messages until none is left, then schedules what the core is waiting for.
func (n *Node) step() {
	n.stepping = true
	for round := 0; len(n.inbox) > 0; round++ {
		if d := n.inbox[0]; round == maxRounds {
			panic(fmt.Sprintf("virtual: endless messages at one instant, such as %T from %s to %s", d.message, d.from, d.to))
		}
		deliveries := n.inbox
		n.inbox = n.spare
		for _, d := range deliveries {
			n.deliver(d)
		}
		clear(deliveries)
		n.spare = deliveries[:0]
	}
	n.stepping = false
	if n.crashed {
		return
	}
	if ids := n.core.TakeClaims(); ids != nil {
		n.claims = ids
		n.clock.After(n.options.CommitDelay, n.onClaimed)
	}
	if writes := n.core.TakeWrites(); writes != nil {
		n.writes = writes
		n.clock.After(n.options.CommitDelay, n.onCommitted)
	}
	if at, ok := n.core.NextDeadline(); ok && (n.alarm.IsZero() || at.Before(n.alarm)) {
		n.alarm = at
		n.clock.At(at, n.onAlarm)
	}
}

func (n *Node) deliver(d delivery) {
	if n.crashed {
		n.lose(d)
		return
	}
	if n.options.Drop != nil && n.options.Drop(d.from, d.to, d.message) {
		return
	}
	if n.options.Observe != nil {
		n.options.Observe(d.from, d.to, d.message)
	}
	if !n.crashed { // a hook may have crashed it
		n.core.Deliver(n.clock.now, d.from, d.to, d.message)
	}
}

func (n *Node) ring() {
	// The clock cannot cancel, so alarms that an earlier one replaced still ring.
	if n.crashed || n.alarm.IsZero() || n.clock.now.Before(n.alarm) {
		return
	}
	n.alarm, n.stepping = time.Time{}, true
	n.core.Advance(n.clock.now)
	n.step()
}

func (n *Node) claimed() {
	if n.crashed {
		return
	}
	claims := make([]dispatch.Claim, len(n.claims))
	for i, id := range n.claims {
		n.disk.expire(n.clock.now, id)
		claims[i] = n.disk.Claim(id)
	}
	n.stepping = true
	n.core.Claimed(n.clock.now, claims)
	n.step()
}

func (n *Node) committed() {
	if n.crashed {
		return
	}
	n.disk.commit(n.clock.now, n.writes)
	n.writes, n.stepping = nil, true
	n.core.Committed(n.clock.now)
	n.step()
}
