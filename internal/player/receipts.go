package player

import (
	"maps"
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
)

// keepReceipt is how long a player remembers an activity that has settled, in
// case an effect from a node that has lost the activity is still on its way.
const keepReceipt = 24 * time.Hour

// receipts makes each effect count once. They are keyed by activity.
type receipts map[string]receipt

// receipt is the last effect from one activity. One number is enough, because
// an activity always sends the oldest of what it owes.
type receipt struct {
	Number  uint32    `json:"number"`
	Settled time.Time `json:"settled,omitzero"`

	// Refused is kept so that a repeated Take gets the answer that it got at first.
	Refused []uint32 `json:"refused,omitempty"`
}

// apply carries out the effects that are new, and answers for them all.
func (p *player) apply(t *actor.Turn, activity actor.ID, effects []mail.Effect) {
	s := &p.stored
	r := s.Receipts[activity.Key]
	if effects[len(effects)-1].Number > r.Number {
		r.Refused = slices.DeleteFunc(slices.Clone(r.Refused), func(number uint32) bool { return number < effects[0].Number })
		for _, e := range effects {
			if e.Number <= r.Number {
				continue
			}
			if e.Kind == mail.Trust && !p.trust(t, e) || !s.Characters[e.Character].apply(t.Now, e) {
				r.Refused = append(r.Refused, e.Number)
			}
		}
		r.Number, r.Settled = effects[len(effects)-1].Number, time.Time{}
		s.Receipts[activity.Key] = r
		p.commit(t)
	}
	t.Send(activity, mail.Applied{Number: r.Number, Refused: r.Refused, Character: p.snapshot()})
}

// settle notes that an activity owes nothing more, forgets those that settled
// long ago, and reports whether anything changed.
func (all receipts) settle(now time.Time, activity string) bool {
	r, ok := all[activity]
	if !ok || !r.Settled.IsZero() {
		return false
	}
	all[activity] = receipt{Number: r.Number, Settled: now}
	maps.DeleteFunc(all, func(_ string, r receipt) bool { return !r.Settled.IsZero() && now.Sub(r.Settled) > keepReceipt })
	return true
}
