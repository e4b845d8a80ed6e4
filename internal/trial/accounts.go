package trial

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
)

// commitLag is the most by which a player's answer follows the turn that gave it.
const commitLag = 50 * time.Millisecond

// accounts keeps its own books, from the effects that activities commit to
// their journals, and holds each inventory to them whenever it changes.
type accounts struct {
	journalled map[actor.ID]uint32 // each activity's last effect
	owed       map[actor.ID][]debt // by player
	purses     map[actor.ID]purse
	rewards    int
	escrow     escrow
}

type debt struct {
	activity actor.ID
	mail.Effect
}

// purse is what a player should have, and when each key last paid them.
type purse struct {
	items  map[string]int64
	claims map[string]claim

	// doubts are those despite which they were paid. No trial lasts until the allowance is renewed.
	doubts   []int64
	withheld int
}

type claim struct {
	at    time.Time
	every wire.Millis
}

func newAccounts() *accounts {
	return &accounts{
		journalled: map[actor.ID]uint32{}, owed: map[actor.ID][]debt{}, purses: map[actor.ID]purse{}, escrow: escrow{stakes: map[stake]*decisions{}},
	}
}

func (a *accounts) journal(from actor.ID, record []byte) error {
	known := a.journalled[from]
	var broken error
	err := activity.Effects(record, func(to actor.ID, e mail.Effect) {
		if a.journalled[from] = max(a.journalled[from], e.Number); e.Number <= known {
			return
		}
		broken = cmp.Or(broken, a.escrow.note(from, to, e))
		if e.Kind == mail.Give || e.Kind == mail.Trust || e.Kind == mail.Take {
			a.owed[to] = append(a.owed[to], debt{from, e})
		}
	})
	return cmp.Or(err, broken)
}

// applied checks a player's answer to an activity's effects.
func (a *accounts) applied(now time.Time, player, to actor.ID, m mail.Applied) error {
	var paid []debt
	a.owed[player] = slices.DeleteFunc(a.owed[player], func(d debt) bool {
		due := d.activity == to && d.Number <= m.Number
		if due {
			paid = append(paid, d)
		}
		return due
	})
	a.rewards += len(paid)
	has := map[string]int64{}
	for _, item := range m.Character.Items {
		has[item.Name] = item.Count
	}
	// A reward that comes just as its period ends may go either way.
	before := a.purses[player]
	if a.purses[player] = before.after(paid, now, -commitLag); a.compare(player, has) != nil {
		a.purses[player] = before.after(paid, now, commitLag)
	}
	return a.compare(player, has)
}

func (p purse) after(paid []debt, now time.Time, leeway time.Duration) purse {
	next := purse{map[string]int64{}, map[string]claim{}, slices.Clone(p.doubts), p.withheld}
	maps.Copy(next.items, p.items)
	maps.Copy(next.claims, p.claims)
	for _, e := range paid {
		last, claimed := next.claims[e.Key]
		if e.Every != 0 && claimed && (last.every == mail.Forever || now.Sub(last.at)+leeway < last.every.Duration()) {
			continue
		}
		if e.Kind == mail.Trust && !slices.Contains(next.doubts, e.Doubt) {
			if len(next.doubts) >= int(e.Allowance) {
				next.withheld++
				continue
			}
			next.doubts = append(next.doubts, e.Doubt)
		}
		switch {
		case e.Kind == mail.Take:
			if next.items[e.Name] >= e.Count {
				next.items[e.Name] -= e.Count
			}
		case e.Every == 0:
			next.items[e.Name] += e.Count
		default:
			next.items[e.Name] += e.Count
			next.claims[e.Key] = claim{now, e.Every}
		}
	}
	maps.DeleteFunc(next.items, func(_ string, count int64) bool { return count == 0 })
	return next
}

// compare holds an inventory to the books. A message has room for only the first wire.MaxItems names.
func (a *accounts) compare(player actor.ID, has map[string]int64) error {
	due := a.purses[player].items
	names := slices.Sorted(maps.Keys(due))
	for _, name := range append(names[:min(len(names), wire.MaxItems)], slices.Sorted(maps.Keys(has))...) {
		if has[name] != due[name] {
			return fmt.Errorf("%s has %d %s, and the journals say %d", player, has[name], name, due[name])
		}
	}
	return nil
}

// close checks a player's last inventory.
func (a *accounts) close(player actor.ID, has map[string]int64) error {
	if owed := a.owed[player]; len(owed) > 0 {
		return fmt.Errorf("%s was never paid the %d %s in the journal of %s", player, owed[0].Count, owed[0].Name, owed[0].activity)
	}
	return cmp.Or(a.escrow.close(player), a.compare(player, has))
}

// withheld counts the rewards that were past a player's allowance for unproven play.
func (a *accounts) withheld() (n int) {
	for _, p := range a.purses {
		n += p.withheld
	}
	return n
}
