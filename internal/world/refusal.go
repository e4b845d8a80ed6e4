package world

import (
	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
)

// refused ends a reign whose reports are impossible. Its world is not handed
// on. A host with no fit successor is elected again, and so reconciles.
func (in *instance) refused(t *actor.Turn, m mail.Refusal) {
	host := in.seat(in.state.Host)
	if !in.reigns(host, m.Reign) {
		return
	}
	successor := in.successor(t.Now, host)
	if successor == nil || successor.disgraced(t.Now) {
		successor = host
	}
	host.deposed = t.Now
	in.elect(t, successor, nil)
}
