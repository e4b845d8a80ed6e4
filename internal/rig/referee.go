package rig

import (
	"fmt"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// referee watches the messages between actors for two accepted hosts. Each
// instance's reigns must only rise, each must have one host, and no one else's
// report may reach an activity.
type referee struct {
	reigns  map[wire.Instance]reign
	authors map[*wire.Report]schema.Player // of the reports that no activity has had
	err     error
}

type reign struct {
	number wire.Reign
	host   schema.Player
}

func newReferee() *referee {
	return &referee{reigns: map[wire.Instance]reign{}, authors: map[*wire.Report]schema.Player{}}
}

// Err returns the first sign that an instance has accepted two hosts, or nil.
func (r *Rig) Err() error { return r.referee.err }

func (r *referee) observe(to actor.ID, message any) {
	switch m := message.(type) {
	case mail.Roster:
		r.accept(m.Roster.Instance, reign{m.Roster.Reign, m.Roster.Host})
	case mail.Hosting:
		r.accept(m.Instance, reign{m.Reign, m.Host})
	case mail.FromStation:
		if report, ok := m.Message.(*wire.Report); ok && to.Kind == mail.InstanceKind {
			r.authors[report] = m.Player
		}
	case *wire.Report:
		if to.Kind == mail.ActivityKind {
			r.accept(m.Instance, reign{m.Reign, r.authors[m]})
			delete(r.authors, m)
		}
	}
}

func (r *referee) accept(instance wire.Instance, next reign) {
	switch last := r.reigns[instance]; {
	case next.host == 0 || r.err != nil:
	case next.number > last.number:
		r.reigns[instance] = next
	case next != last:
		r.err = fmt.Errorf("%s accepted player %d as the host of reign %d, after player %d as that of reign %d",
			mail.Instance(instance), next.host, next.number, last.host, last.number)
	}
}
