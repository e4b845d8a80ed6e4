package feed

import (
	"math"
	"time"

	"github.com/orrery/orrery/internal/controls"
	"github.com/orrery/orrery/schema"
)

// queue holds one peer's inputs on the host until their ticks.
//
// It finds its own depth. A tick that it starves for skips no input, so every
// later one waits a tick longer; and depth that no tick has needed for a while
// is shed, though never an input that presses or releases a button.
type queue struct {
	ring
	tick    time.Duration
	buttons []*schema.Field

	started bool   // whether first and end follow the peer's numbers yet
	applied uint32 // valid if hasApplied

	hasApplied bool
	resumed    bool // applied came from another host, and the peer has yet to bear it out

	gauges [len(shedding)]gauge
	excess int // how many inputs are still to be shed
}

// shedding says when the queue is too deep: when more than tolerate inputs were
// left waiting after every tick of a period. The first rule ends the backlog
// of a stall, and the second follows a calmer link or a faster clock.
var shedding = [...]struct{ period, tolerate int }{{8, 5}, {60, 1}}

// spareInputs is how many inputs shedding leaves in hand.
const spareInputs = 1

// gauge watches the queue's depth over one period.
type gauge struct {
	since time.Time
	ticks int
	least int
}

func newQueue(input *schema.Table, size int, tick time.Duration) queue {
	return queue{ring: newRing(size), tick: tick, buttons: controls.Buttons(input)}
}

// forget readies the queue for a peer that numbers its inputs afresh.
func (q *queue) forget() {
	*q = queue{ring: ring{size: q.size, records: q.records}, tick: q.tick, buttons: q.buttons}
}

// changeMirror drops what is waiting. The new mirror's inputs may go on from the
// last one's, or be numbered afresh.
func (q *queue) changeMirror(newest uint32) {
	applied, continues := q.applied, q.hasApplied && !before(newest, q.applied)
	if q.forget(); continues {
		q.resumeAfter(applied)
	}
}

func (q *queue) resumeAfter(n uint32) {
	if !q.started || before(q.end, n+1) {
		q.first, q.end = n+1, n+1
	} else if before(q.first, n+1) {
		q.first = n + 1
	}
	q.started, q.applied, q.hasApplied, q.resumed = true, n, true, true
	q.gauges, q.excess = [len(shedding)]gauge{}, 0
}

// merge takes the inputs of a packet that are new.
func (q *queue) merge(batch *ring) {
	if q.resumed {
		if before(batch.end+MaxInputs, q.applied) {
			q.forget() // the peer has restarted since the old host heard from it
		} else if before(q.applied, batch.end) {
			q.resumed = false
		}
	}
	if batch.len() == 0 {
		return
	}
	if !q.started || before(q.end, batch.first) {
		// The peer no longer offers those between, so what is waiting is stale.
		q.first, q.end, q.started = batch.first, batch.first, true
	}
	if !before(q.end, batch.end) {
		return
	}
	for q.end != batch.end {
		q.push(batch.at(q.end))
	}
}

// insist is merge for a batch whose last input must be reached within EscortTicks.
func (q *queue) insist(batch *ring) {
	if q.end-batch.end > MaxInputs && batch.end-q.end > maxOwed {
		q.forget()
	}
	if q.merge(batch); q.len() > EscortTicks {
		q.first = q.end - EscortTicks
	}
}

func (q *queue) next() (record []byte, seen uint32, ok bool) {
	if ok = q.len() > 0; ok {
		record, seen = q.at(q.first)
		q.applied, q.hasApplied = q.first, true
		q.first++
		q.shed(record)
	}
	for i := range q.gauges {
		g := &q.gauges[i]
		g.ticks, g.least = g.ticks+1, min(g.least, q.len())
	}
	return record, seen, ok
}

// shed drops excess inputs, as far as the next whose buttons are not those of the last applied.
func (q *queue) shed(last []byte) {
	for ; q.excess > 0 && q.len() > spareInputs; q.first, q.excess = q.first+1, q.excess-1 {
		record, _ := q.at(q.first)
		for _, button := range q.buttons {
			if button.Get(record) != button.Get(last) {
				return
			}
		}
	}
	q.excess = 0
}

// measure finds the excess of a backlog. A period must pass both in ticks
// and in time, so that a host catching up in a burst loses nothing.
func (q *queue) measure(now time.Time) {
	for i, rule := range shedding {
		g := &q.gauges[i]
		if !g.since.IsZero() && g.ticks > 0 {
			if g.ticks < rule.period || now.Sub(g.since) < time.Duration(rule.period)*q.tick {
				continue
			}
			if depth := min(g.least, q.len()); depth > rule.tolerate {
				q.excess = depth - spareInputs
				q.gauges = [len(shedding)]gauge{}
			}
		}
		*g = gauge{since: now, least: math.MaxInt}
	}
}
