package rig

import (
	"slices"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/audit"
	"github.com/orrery/orrery/internal/mail"
)

// toReplayer stands in for a node's workers. The replay is real, and takes no virtual time.
func (r *Rig) toReplayer(auditor, to actor.ID, message any) {
	m, ok := message.(mail.Replay)
	if !ok {
		return
	}
	var evidence audit.Evidence
	if err := evidence.Unmarshal(m.Evidence); err != nil {
		panic(err) // the auditor has just marshalled it
	}
	r.answer(to, auditor, mail.Replayed{ID: m.ID, Verdict: audit.Check(r.options.Game, &evidence)})
}

// toModeration stands in for the service, which needs a database.
func (r *Rig) toModeration(auditor, to actor.ID, message any) {
	m := message.(mail.Accusation)
	if !slices.ContainsFunc(r.Accusations, func(old mail.Accusation) bool { return old.Key == m.Key }) {
		r.Accusations = append(r.Accusations, m)
	}
	r.answer(to, auditor, mail.Accused{Key: m.Key})
}
