package activity

import (
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/schema"
)

// grantsPerMessage is the most grants sent to a player at once.
const grantsPerMessage = 256

// outbox holds the grants that are in the journal, and not yet known to be in
// an inventory.
type outbox struct{ accounts []*account }

type account struct {
	player schema.Player
	owed   []mail.Grant
	due    time.Time // when to send next
}

func (o *outbox) account(player schema.Player) *account {
	if i := slices.IndexFunc(o.accounts, func(a *account) bool { return a.player == player }); i >= 0 {
		return o.accounts[i]
	}
	return nil
}

func (o *outbox) add(grants []grant) {
	for _, g := range grants {
		a := o.account(g.Player)
		if a == nil {
			a = &account{player: g.Player}
			o.accounts = append(o.accounts, a)
		}
		a.owed = append(a.owed, g.Grant)
	}
}

// paid drops what a player has, and reports whether that was anything.
func (o *outbox) paid(p paidRecord) bool {
	a := o.account(p.Player)
	if a == nil || len(a.owed) == 0 || a.owed[0].Number > p.Number {
		return false
	}
	a.owed = slices.DeleteFunc(a.owed, func(g mail.Grant) bool { return g.Number <= p.Number })
	a.due = time.Time{}
	return true
}

func (o *outbox) send(t *actor.Turn) {
	for _, a := range o.accounts {
		if len(a.owed) == 0 {
			continue
		}
		if !t.Now.Before(a.due) {
			a.due = t.Now.Add(repeatAfter)
			t.Send(mail.Player(a.player), mail.Grants{Grants: slices.Clone(a.owed[:min(len(a.owed), grantsPerMessage)])})
		}
		t.WakeAt(a.due)
	}
}

func (o *outbox) empty() bool {
	return !slices.ContainsFunc(o.accounts, func(a *account) bool { return len(a.owed) > 0 })
}

func (o *outbox) recipients() (players []schema.Player) {
	for _, a := range o.accounts {
		players = append(players, a.player)
	}
	return players
}
