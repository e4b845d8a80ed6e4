package gateway

import (
	"slices"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
)

// maxChallengers is how many instances' auditors a station may be answering at once.
const maxChallengers = 8

// challenges is who has challenged a station, and how many parts of windows it has sent them.
type challenges struct {
	from    []wire.Instance
	answers uint32
}

// challenge passes a challenge on, and opens the way for its answer. The
// station may have left that instance, and the instance may have closed.
func (s *session) challenge(t *actor.Turn, m *wire.Challenge) {
	c := &s.challenges
	if !slices.Contains(c.from, m.Instance) {
		c.from = append(c.from[max(len(c.from)+1-maxChallengers, 0):], m.Instance)
	}
	s.send(t, m)
	t.Send(mail.Auditor(m.Instance), mail.Challenged{Link: s.link, Challenge: *m, Answers: c.answers})
}

// addressee returns where a station's message about an instance goes, which may
// be nowhere. A seal goes by way of the instance if it can, to keep its place among the reports.
func (s *session) addressee(m wire.ToInstance) actor.ID {
	instance := s.routes.instance(m.To())
	switch m := m.(type) {
	case *wire.Answer:
		if len(m.Data) > 0 {
			s.challenges.answers++
		}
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
