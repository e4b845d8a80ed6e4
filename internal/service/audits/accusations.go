package audits

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/audit"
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

// charges put each fault in words for someone who knows nothing of audits.
var charges = map[audit.Fault]string{
	audit.Unsealed: "gave an account of its play other than the one that it had committed to",
	audit.Keyframe: "swapped the world for a doctored one",
	audit.Handover: "doctored the world as it passed from one host to the next",
	audit.Log:      "kept a record of its play that no honest host could have",
	audit.Message:  "played by orders that the server had not given",
	audit.Input:    "forged a player's input",
	audit.Report:   "told the mission something that had not happened",
	audit.State:    "changed the world in a way that the game does not allow",
}

// finding is what the case says.
func (a accusation) finding() string {
	if a.Silent {
		return fmt.Sprintf("The host of %q stayed connected, but kept failing to answer audits. That proves no cheating, and left nothing to replay.", a.Bubble)
	}
	// The reason may quote the host, and PostgreSQL stores no NUL.
	reason := strings.ReplaceAll(a.Verdict.Reason, "\x00", "\uFFFD")
	return fmt.Sprintf("The host of %q %s. At tick %d, %s.", a.Bubble, cmp.Or(charges[a.Verdict.Fault], "failed an audit"), a.Verdict.Tick, reason)
}
