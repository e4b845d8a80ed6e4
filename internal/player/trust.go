package player

import (
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
)

// TrustLasts is how long a payout for unproven play counts against a player's allowance.
const TrustLasts = 7 * 24 * time.Hour

// trust reports whether a reward for unproven play may be given, and tells the player. One that is not due costs no allowance.
func (p *player) trust(t *actor.Turn, e mail.Effect) bool {
	state, s := "trusted", &p.stored
	trusted := !s.Characters[e.Character].due(t.Now, e) || s.Trusted.extend(t.Now, e)
	if !trusted {
		state = "withheld"
	}
	t.Send(mail.Inbox(p.id), mail.RewardNotice(e, state))
	return trusted
}

// trusted holds the doubts, each in Unix milliseconds, despite which a player
// has lately been paid. A lost connection looks just like a cheat who pulls the
// cable before an audit. So each is believed, but only so often.
type trusted []int64

// extend reports whether a reward is within the allowance. All those that one doubt touches count as one.
func (t *trusted) extend(now time.Time, e mail.Effect) bool {
	if slices.Contains(*t, e.Doubt) {
		return true
	}
	*t = slices.DeleteFunc(*t, func(at int64) bool { return now.Sub(time.UnixMilli(at)) >= TrustLasts })
	if len(*t) >= int(e.Allowance) {
		return false
	}
	*t = append(*t, e.Doubt)
	return true
}
