package dispatch

import (
	"fmt"
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
)

// ObserveEvery is how often a runtime repeats an [actor.Observe], and so the
// longest that an observer is out of date after its actor has moved.
const ObserveEvery = 2 * time.Second

var errCrowded = fmt.Errorf("%w: it has %d observers", actor.ErrMailboxFull, MaxObservers)

type observer struct {
	id    actor.ID
	until time.Duration
}

func (c *Core) observe(a *activation, from actor.ID) {
	l := a.openLedger()
	until := c.clock + actor.ObserveFor
	if i := slices.IndexFunc(l.observers, func(o observer) bool { return o.id == from }); i >= 0 && l.observers[i].until > c.clock {
		l.observers[i].until, a.lastTurn = until, c.clock
		return
	}
	if l.forgetObservers(c.clock, from); len(l.observers) >= MaxObservers {
		c.drop(from, a.id, errCrowded)
		return
	}
	l.observers = append(l.observers, observer{from, until})
	c.turnFor(a, from, from, actor.Observe{})
}

// forgetObservers forgets one, and all whose time is up.
func (l *ledger) forgetObservers(clock time.Duration, one actor.ID) {
	l.observers = slices.DeleteFunc(l.observers, func(o observer) bool { return o.until <= clock || o.id == one })
}

func (c *Core) notify(l *ledger, t *actor.Turn) {
	for _, notice := range t.Effects.Notices {
		for _, o := range l.observers {
			if o.until > c.clock {
				t.Send(o.id, notice)
			}
		}
	}
}
