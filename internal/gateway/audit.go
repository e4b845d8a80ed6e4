package gateway

import (
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
)

// maxChallengers is how many instances' auditors a station may be answering at once.
const maxChallengers = 8

// busyFor is how long after part of an answer a station may still be sending the rest.
const busyFor = 2 * time.Second

// challenges is who has challenged a station, and when it last answered any, in Unix nanoseconds.
type challenges struct {
	from     []wire.Instance
	answered int64
}

// challenge passes a challenge on, and opens the way for its answer. The
// station may have left that instance, and the instance may have closed.
func (s *session) challenge(t *actor.Turn, m *wire.Challenge) {
	c := &s.challenges
	if !slices.Contains(c.from, m.Instance) {
		c.from = append(c.from[max(len(c.from)+1-maxChallengers, 0):], m.Instance)
	}
	s.send(t, m)
	// A station that is busy with another auditor is not ignoring this one.
	if t.Now.Sub(time.Unix(0, c.answered)) > busyFor {
		t.Send(mail.Auditor(m.Instance), mail.Challenged{Link: s.link, Challenge: *m})
	}
}

// addressee returns where a station's message about an instance goes, which may
// be nowhere. A seal goes by way of the instance if it can, to keep its place among the reports.
func (s *session) addressee(now time.Time, m wire.ToInstance) actor.ID {
	instance := s.routes.instance(m.To())
	switch m.(type) {
	case *wire.Answer:
		s.challenges.answered = now.UnixNano()
	case *wire.Seal:
		if !instance.IsZero() {
			return instance
		}
	default:
		return instance
	}
	if slices.Contains(s.challenges.from, m.To()) {
		return mail.Auditor(m.To())
	}
	return actor.ID{}
}
