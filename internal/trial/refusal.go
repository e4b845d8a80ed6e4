package trial

import "github.com/orrery/orrery/internal/mail"

// MaxRefusals is how many refusals a trial reports.
const MaxRefusals = 100

// Refusal is a host's report that was impossible, or that was Early and waited for a declared bound.
type Refusal struct {
	At     float64 `json:"at"` // seconds into the trial
	Bubble string  `json:"bubble"`
	Early  bool    `json:"early"`
	Reason string  `json:"reason"`
}

func (r *run) noteRefusal(m mail.Refusal) {
	if len(r.refusals) < MaxRefusals {
		r.refusals = append(r.refusals, Refusal{r.Clock.Elapsed().Seconds(), m.Bubble, m.Early, m.Reason})
	}
}
