package trial

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/audit"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/schema"
)

// ErrFalseAccusation is the broken promise of a trial in which an honest player is accused.
var ErrFalseAccusation = errors.New("an honest player was accused")

// Audits is what the server's audits came to.
type Audits struct {
	// Sealed counts all windows, and the rest those that the server wanted to audit.
	Sealed   int `json:"sealed"`
	Passed   int `json:"passed"`
	Failed   int `json:"failed"`
	Unproven int `json:"unproven"`

	Accusations []Accusation `json:"accusations"`

	// Held counts valuable rewards, one for each player. A cheat's are Forfeited,
	// and a host's that are past the allowance for unproven play are Withheld.
	Held      int `json:"rewards_held"`
	Forfeited int `json:"rewards_forfeited"`
	Withheld  int `json:"rewards_withheld"`
}

// Accusation is a player who was passed to moderation.
type Accusation struct {
	Player schema.Player `json:"player"`
	Bubble string        `json:"bubble"`
	At     float64       `json:"at"` // seconds into the trial

	// Fault names what the audit found, or is "silence".
	Fault  string `json:"fault"`
	Reason string `json:"reason"`
}

// court follows the auditors, and knows who is honest.
type court struct {
	audits Audits
	cheat  schema.Player // the one host that may be accused, if any

	judged map[window]bool // a verdict may be given again after a crash
	cases  []string        // and so may an accusation
}

type window struct {
	auditor actor.ID
	id      uint64
}

func newCourt() *court {
	return &court{audits: Audits{Accusations: []Accusation{}}, judged: map[window]bool{}}
}

// hear sees a message between actors.
func (c *court) hear(at time.Duration, to actor.ID, message any) error {
	switch m := message.(type) {
	case mail.Audited:
		c.audits.Sealed += m.Sealed
		c.audits.Unproven += m.Unproven
	case mail.Replayed:
		return c.verdict(window{to, m.ID}, m.Verdict)
	case mail.Accusation:
		return c.accusation(at, m)
	}
	return nil
}

func (c *court) verdict(w window, v audit.Verdict) error {
	if v.Result == audit.Failed && v.Player != c.cheat {
		return fmt.Errorf("%w: player %d, in window %d of reign %d of %s, %v", ErrFalseAccusation, v.Player, uint32(w.id), w.id>>32, w.auditor, v)
	}
	if c.judged[w] {
		return nil
	}
	switch c.judged[w] = true; v.Result {
	case audit.Passed:
		c.audits.Passed++
	case audit.Failed:
		c.audits.Failed++
	default:
		c.audits.Unproven++
	}
	return nil
}

func (c *court) accusation(at time.Duration, m mail.Accusation) error {
	a := Accusation{Player: m.Player, Bubble: m.Bubble, At: at.Round(time.Millisecond).Seconds(), Fault: m.Verdict.Fault.String(), Reason: m.Verdict.String()}
	if m.Silent {
		a.Fault, a.Reason = "silence", "it kept ignoring challenges on a link that worked"
	}
	if m.Player != c.cheat {
		return fmt.Errorf("%w: player %d, in reign %d of %s: %s", ErrFalseAccusation, m.Player, m.Reign, mail.Instance(m.Instance), a.Reason)
	}
	if !slices.Contains(c.cases, m.Key) {
		c.cases, c.audits.Accusations = append(c.cases, m.Key), append(c.audits.Accusations, a)
	}
	return nil
}

func (r *run) audits() Audits {
	a := r.court.audits
	a.Held, a.Forfeited, a.Withheld = r.accounts.escrow.held, r.accounts.escrow.forfeited, r.accounts.withheld()
	return a
}
