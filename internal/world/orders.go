package world

import (
	"time"

	"github.com/orrery/orrery/actor"
)

// orders is the latest message for each of some actors, repeated until it is answered.
type orders struct {
	list []order
	due  time.Time
}

type order struct {
	actor.Envelope
	open bool
}

// replace sends a new set of orders in place of the last. Those that are standing
// have been sent already, and so only go on being repeated.
func (o *orders) replace(t *actor.Turn, envelopes []actor.Envelope, standing ...actor.Envelope) {
	o.list = o.list[:0]
	for _, e := range envelopes {
		o.list = append(o.list, order{e, true})
	}
	o.due = t.Now
	o.repeat(t)
	for _, e := range standing {
		o.list = append(o.list, order{e, true})
		t.WakeAt(o.due)
	}
}

// repeat sends the open orders if it is time to.
func (o *orders) repeat(t *actor.Turn) {
	due := !t.Now.Before(o.due)
	if due {
		o.due = t.Now.Add(repeatAfter)
	}
	for _, order := range o.list {
		if !order.open {
			continue
		}
		if due {
			t.Send(order.To, order.Message)
		}
		t.WakeAt(o.due)
	}
}

func (o *orders) close(to actor.ID) { o.set(to, false) }

// reopen sends an order again, to an actor that has lost what it was told.
func (o *orders) reopen(t *actor.Turn, to actor.ID) {
	o.set(to, true)
	o.due = t.Now
	o.repeat(t)
}

func (o *orders) set(to actor.ID, open bool) {
	for i := range o.list {
		if o.list[i].To == to {
			o.list[i].open = open
		}
	}
}
