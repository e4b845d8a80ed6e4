package node

import (
	"context"

	"github.com/orrery/orrery/internal/journal"
	"github.com/orrery/orrery/internal/service/overview"
	"github.com/orrery/orrery/internal/store"
)

func (n *Node) makeOverview() {
	s := overview.New(n.services.Node, overview.Options{
		Games:   n.line.Games,
		Members: func() []store.Member { return n.actors.Members() },
		Audits: func() overview.Audits {
			c := n.services.audits.Counts()
			return overview.Audits{Sealed: c.Sealed, Passed: c.Passed, Failed: c.Failed, Unproven: c.Unproven, Queued: c.Queued, CPU: c.CPU.Seconds()}
		},
		Load: func(s *overview.Sample) {
			s.Players, s.Actors, s.Lag = n.sockets.Stats().Players, n.actors.Stats().Actors, n.pulse.lag().Seconds()*1000
		},
	})
	n.services.overview, n.services.kinds = s, append(n.services.kinds, s.Kind())
}

// Journal returns what an activity has committed, which is no records if there is no such activity.
func (n *Node) Journal(ctx context.Context, key string) (*journal.Journal, error) {
	return n.services.overview.Journal(ctx, key)
}
