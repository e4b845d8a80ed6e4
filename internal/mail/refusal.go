package mail

import "github.com/orrery/orrery/internal/wire"

// Refusal says why an activity has not accepted a host's report. It goes to the
// [Logger]. It goes to the instance too, with each further one, once the reign should end.
type Refusal struct {
	Bubble string
	Reign  wire.Reign
	Reason string

	// An Early report is accepted once it is within its declared bounds. Any other is impossible.
	Early bool
}
