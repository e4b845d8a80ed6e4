package audits

import (
	"context"
	"errors"
	"fmt"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
)

// MaxAccusations is how many a node holds until they are cases. The auditors of others ask again.
const MaxAccusations = 32

type accusation struct {
	mail.Accusation
	auditor actor.ID
}

func (s *Service) hold(a accusation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.accusations) < MaxAccusations {
		s.accusations[a.Key] = a
	}
}

func (s *Service) accuseAll(ctx context.Context) (failures error) {
	s.mu.Lock()
	waiting := s.accusations
	s.accusations = map[string]accusation{}
	s.mu.Unlock()
	for key, a := range waiting {
		err := s.options.Accuse(ctx, a.Accusation, a.finding())
		if err == nil {
			s.node.Log.Warn("a host was passed to moderation", "player", a.Player, "finding", a.finding())
			err = s.node.Actors.Send(actor.ID{Kind: mail.AccusationKind, Key: a.auditor.Key}, a.auditor, mail.Accused{Key: key})
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// finding is what the case says.
func (a accusation) finding() string {
	if a.Silent {
		return fmt.Sprintf("The host of %q stayed connected, but kept failing to answer audits. That proves no cheating, and left nothing to replay.", a.Bubble)
	}
	return fmt.Sprintf("The host of %q failed an audit at tick %d: %s.", a.Bubble, a.Verdict.Tick, a.Verdict.Reason)
}
