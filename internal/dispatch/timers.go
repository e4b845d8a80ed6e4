package dispatch

import (
	"container/heap"
	"math"
	"time"

	"github.com/orrery/orrery/actor"
)

const never = time.Duration(math.MaxInt64)

// NextDeadline returns when Advance should next be called, if ever.
func (c *Core) NextDeadline() (time.Time, bool) {
	if len(c.timers) == 0 || c.timers[0].due == never {
		return time.Time{}, false
	}
	return c.origin.Add(c.timers[0].due), true
}

// Advance wakes the actors whose alarms have come, puts away the idle, and retries the faulted.
func (c *Core) Advance(now time.Time) {
	c.setTime(now)
	for len(c.timers) > 0 && c.timers[0].due <= c.clock {
		c.expire(c.timers[0].owner)
	}
}

func (c *Core) expire(a *activation) {
	switch {
	case a.state == remote && a.lastTurn+IdleTimeout > c.clock:
		c.timers.set(a, a.lastTurn+IdleTimeout)
	case a.state == remote:
		c.doubt(a)
		c.forget(a, nil)
	case c.frozen(a):
		c.timers.set(a, c.clock+frozenPause)
	case a.state == resting || a.state == asleep:
		c.activate(a)
	case a.nextDeadline() > c.clock:
		// Turns put off idleness without touching the heap.
		c.timers.set(a, a.nextDeadline())
	case min(a.alarm, a.due) > c.clock:
		a.faults = 0
		c.retire(a)
	case c.backlogged(a):
		c.timers.set(a, c.clock+backlogPause)
	case a.due < a.alarm:
		c.fire(a)
	default:
		c.wake(a)
	}
}

// fire stops a timer in the turn that receives it, so that both are committed or neither.
func (c *Core) fire(a *activation) {
	timer := a.ledger.timers[0]
	a.ledger.record(note{Entry: timerStopped, Name: timer.Name})
	c.turnFor(a, a.id, a.id, timer)
	if a.due <= c.clock {
		a.due = c.clock + spinPause
	}
}

func (c *Core) wake(a *activation) {
	a.alarm = never
	err := c.takeTurn(a, func(t *actor.Turn) error {
		a.actor.Wake(t)
		return nil
	})
	if err != nil {
		c.fault(a, err)
	}
	if a.alarm <= c.clock {
		a.alarm = c.clock + spinPause
	}
}

// deadline converts an actor's time to the core's clock.
func (c *Core) deadline(at time.Time) time.Duration {
	const farthest = never / 2
	return c.clock + min(max(at.Sub(c.now), 0), farthest)
}

func (a *activation) nextDeadline() time.Duration {
	if a.alarm != never || a.pinned || a.due != never && !a.kind.Durable {
		return min(a.alarm, a.due)
	}
	return min(a.due, a.lastTurn+IdleTimeout)
}

// timers is a heap with one timer for every activation. A timer may be early, but never late.
type timers []timer

type timer struct {
	due   time.Duration
	owner *activation
}

func (h *timers) add(a *activation)    { heap.Push(h, a) }
func (h *timers) remove(a *activation) { heap.Remove(h, a.timer) }

func (h *timers) set(a *activation, due time.Duration) {
	(*h)[a.timer].due = due
	heap.Fix(h, a.timer)
}

func (h *timers) hasten(a *activation, due time.Duration) {
	if due < (*h)[a.timer].due {
		h.set(a, due)
	}
}

func (h *timers) Len() int           { return len(*h) }
func (h *timers) Less(i, j int) bool { return (*h)[i].due < (*h)[j].due }

func (h *timers) Swap(i, j int) {
	s := *h
	s[i], s[j] = s[j], s[i]
	s[i].owner.timer, s[j].owner.timer = i, j
}

func (h *timers) Push(owner any) {
	a := owner.(*activation)
	a.timer = len(*h)
	*h = append(*h, timer{never, a})
}

func (h *timers) Pop() any {
	last := len(*h) - 1
	(*h)[last] = timer{}
	*h = (*h)[:last]
	return nil
}
