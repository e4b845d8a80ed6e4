package world

import (
	"cmp"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
)

// refused ends a reign whose reports are impossible. Its world is not handed
// on. A host that nobody can succeed is elected again, and so reconciles.
func (in *instance) refused(t *actor.Turn, m mail.Refusal) {
	if host := in.seat(in.state.Host); in.reigns(host, m.Reign) {
		host.deposed = t.Now
		in.elect(t, cmp.Or(in.successor(t.Now, host), host), nil)
	}
}
