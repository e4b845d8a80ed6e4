package player

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
)

// rememberPaid is how long a player remembers what a settled activity paid, in
// case a grant from a node that has lost the activity is still on its way.
const rememberPaid = 24 * time.Hour

// inventory is what a player owns, stored together with what has been paid so
// that each grant counts once.
type inventory struct {
	Items map[string]int64 `json:"items,omitempty"`
	Paid  map[string]paid  `json:"paid,omitempty"` // by activity
}

// paid is the last grant from one activity. One number is enough, because an
// activity always sends the oldest of what it owes.
type paid struct {
	Number  uint32    `json:"number"`
	Settled time.Time `json:"settled,omitzero"`
}

// grant adds the grants that are new, and reports whether there were any.
func (v *inventory) grant(activity string, grants []mail.Grant) bool {
	last := v.Paid[activity]
	fresh := false
	for _, g := range grants {
		if g.Number <= last.Number {
			continue
		}
		if v.Items == nil {
			v.Items = map[string]int64{}
		}
		v.Items[g.Item] += min(g.Count, math.MaxInt64-v.Items[g.Item])
		last.Number, fresh = g.Number, true
	}
	if fresh {
		if v.Paid == nil {
			v.Paid = map[string]paid{}
		}
		v.Paid[activity] = last
	}
	return fresh
}

// settle notes that an activity will pay no more, forgets those that settled
// long ago, and reports whether anything changed.
func (v *inventory) settle(now time.Time, activity string) bool {
	last, ok := v.Paid[activity]
	if !ok || !last.Settled.IsZero() {
		return false
	}
	v.Paid[activity] = paid{Number: last.Number, Settled: now}
	maps.DeleteFunc(v.Paid, func(_ string, p paid) bool { return !p.Settled.IsZero() && now.Sub(p.Settled) > rememberPaid })
	return true
}

// message returns the inventory for a station, which is shown only so many kinds of item.
func (v *inventory) message() *wire.Inventory {
	names := slices.Sorted(maps.Keys(v.Items))
	m := &wire.Inventory{}
	for _, name := range names[:min(len(names), wire.MaxItems)] {
		m.Items = append(m.Items, wire.Item{Name: name, Count: v.Items[name]})
	}
	return m
}
