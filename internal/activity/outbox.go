package activity

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
)

// effectsPerMessage is the most effects sent to one receiver at once.
const effectsPerMessage = 256

// outbox holds the effects that are in the journal, and not yet known to be
// committed by their receivers.
type outbox struct{ accounts []*account }

type account struct {
	to   actor.ID
	owed []mail.Effect
	due  time.Time // when to send next
}

// search finds a receiver's place. The accounts are in order, since a replay also opens those that had been closed.
func (o *outbox) search(to actor.ID) (i int, found bool) {
	return slices.BinarySearchFunc(o.accounts, to, func(a *account, to actor.ID) int {
		return cmp.Or(strings.Compare(a.to.Key, to.Key), strings.Compare(a.to.Kind, to.Kind))
	})
}

func (o *outbox) account(to actor.ID) *account {
	if i, found := o.search(to); found {
		return o.accounts[i]
	}
	return nil
}

// open returns a receiver's account, which it makes if need be.
func (o *outbox) open(to actor.ID) *account {
	i, found := o.search(to)
	if !found {
		o.accounts = slices.Insert(o.accounts, i, &account{to: to})
	}
	return o.accounts[i]
}

func (o *outbox) add(effects []effect) {
	for _, e := range effects {
		if e.Kind != mail.Hold {
			a := o.open(e.To)
			a.owed = append(a.owed, e.Effect)
		}
	}
}

// owes reports whether word that a receiver has got so far would be news.
func (o *outbox) owes(to actor.ID, number uint32) bool {
	a := o.account(to)
	return a != nil && len(a.owed) > 0 && a.owed[0].Number <= number
}

func (o *outbox) applied(to actor.ID, number uint32) {
	if a := o.account(to); a != nil {
		a.owed = a.owed[sort.Search(len(a.owed), func(i int) bool { return a.owed[i].Number > number }):]
		a.due = time.Time{}
	}
}

// send sends what is due, and closes the accounts of those who are owed nothing and have gone.
func (o *outbox) send(t *actor.Turn, gone func(actor.ID) bool) {
	o.accounts = slices.DeleteFunc(o.accounts, func(a *account) bool {
		if len(a.owed) == 0 {
			closed := gone(a.to)
			if closed && a.to.Kind == mail.PlayerKind {
				t.Send(a.to, mail.Settled{})
			}
			return closed
		}
		if !t.Now.Before(a.due) {
			a.due = t.Now.Add(repeatAfter)
			t.Send(a.to, mail.Effects{Effects: slices.Clone(a.owed[:min(len(a.owed), effectsPerMessage)])})
		}
		t.WakeAt(a.due)
		return false
	})
}

func (o *outbox) empty() bool {
	return !slices.ContainsFunc(o.accounts, func(a *account) bool { return len(a.owed) > 0 })
}

// paid is empty, but for statistics and auditors, which no player need wait for.
func (o *outbox) paid() bool {
	return !slices.ContainsFunc(o.accounts, func(a *account) bool {
		return len(a.owed) > 0 && a.to.Kind != mail.StatsKind && a.to.Kind != mail.AuditorKind
	})
}

// oldest returns the lowest number that is owed to a kind of receiver, or the highest there is.
func (o *outbox) oldest(kind string) uint32 {
	number := uint32(math.MaxUint32)
	for _, a := range o.accounts {
		if a.to.Kind == kind && len(a.owed) > 0 {
			number = min(number, a.owed[0].Number)
		}
	}
	return number
}

// contents includes the receivers who are owed nothing, since they keep their
// receipts until they are told that the account is closed.
func (o *outbox) contents() (receivers []actor.ID, effects []effect) {
	for _, a := range o.accounts {
		receivers = append(receivers, a.to)
		for _, e := range a.owed {
			effects = append(effects, effect{a.to, e})
		}
	}
	return receivers, effects
}
