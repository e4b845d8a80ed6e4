package node

import (
	"context"

	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/service/audits"
	"github.com/orrery/orrery/internal/service/moderation"
)

// makeAudits comes after moderation, which keeps the cases and their evidence.
func (s *services) makeAudits(worker *audits.Worker) {
	s.audits = audits.New(s.Node, audits.Options{Worker: worker, Evidence: s.moderation.Evidence, Accuse: s.accuse})
	s.ports[mail.ReplayerKind], s.ports[mail.AccusationKind] = s.audits.Port, s.audits.Port
}

func (s *services) accuse(ctx context.Context, a mail.Accusation, finding string) error {
	report := moderation.Report{Player: a.Player, Category: moderation.FailedAudit, Detail: finding}
	if a.Silent {
		report.Category = moderation.UnansweredAudit
	}
	return s.moderation.Accuse(ctx, moderation.Accusation{Key: a.Key, Report: report, Evidence: a.Evidence})
}
