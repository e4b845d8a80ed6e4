package world

import (
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/audit"
	"github.com/orrery/orrery/internal/feed"
	"github.com/orrery/orrery/internal/hosting"
	"github.com/orrery/orrery/internal/signed"
	"github.com/orrery/orrery/internal/wire"
)

// A host can say that it has applied a peer's inputs and step none, which that
// peer cannot see. But a seal counts the inputs that were stepped, and an audit
// holds it to that. A low count may be the peer's doing: it may send nothing, or
// refuse to sign. So the instance escorts that peer and attests its inputs, which
// then need no signature. A host that still steps too few has no excuse left.

const (
	// shortestAttesting is long enough for three seals.
	shortestAttesting = 16 * time.Second

	// judgeEvery is the least time between two seals that are judged. Those that
	// were lost come again all together, and know nothing of what was attested since.
	judgeEvery = 2 * time.Second

	// attestedSize is about what a message takes beside its input.
	attestedSize = 48
)

// service is what a host's seals have said of one peer: it had stepped so many of its inputs by a tick.
type service struct {
	known        bool
	inputs, tick uint32
}

// attesting is the part of an escort that counts inputs.
type attesting struct {
	// order is the last roster's before it began. Another follows at once, so serials rise though sent begins afresh.
	order, sent uint32

	// base is the count in the host's first seal with a later roster, once it is based.
	based bool
	base  uint32

	// fresh were attested since the last mark, and marked before it. By the answer
	// to the next, the host has had the ticks to step feed.EscortTicks of them.
	fresh, marked int

	// owed is the sum of those, and due what it was when a seal was last judged, since one may be late.
	owed, due int
	judged    time.Time

	neglected bool
}

// countService reads the counts in the reigning host's newest seal.
func (in *instance) countService(now time.Time, seal *wire.Seal) {
	for _, peer := range in.seats {
		if peer.Player == in.state.Host || !peer.present() || !peer.Entered {
			peer.service = service{}
			continue
		}
		var inputs uint32
		if i := slices.IndexFunc(seal.Served, func(served wire.Served) bool { return served.Player == peer.Player }); i >= 0 {
			inputs = seal.Served[i].Inputs
		}
		if peer.escorted() {
			peer.escort.attesting.judge(now, seal.Order, inputs)
		}
		// A game that is out of sight may well send few.
		if peer.service.poor(seal.Tick, inputs) && !peer.fitness.Retiring {
			in.beginAttesting(now, peer)
		}
	}
}

// poor takes a count, and reports whether it has lately risen in under half of the ticks.
func (s *service) poor(tick, inputs uint32) bool {
	was, ticks := *s, tick-s.tick
	if was.known && ticks < hosting.WindowSteps/2 {
		return false
	}
	*s = service{true, inputs, tick}
	return was.known && int64(int32(inputs-was.inputs)) < int64(ticks/2)
}

func (in *instance) beginAttesting(now time.Time, peer *seat) {
	in.beginEscort(now, peer)
	if e := peer.escort; e != nil && e.attesting == nil {
		peer.escortFor = max(peer.escortFor, shortestAttesting)
		e.attesting, e.until, in.untold = &attesting{order: in.state.Audit.Order}, now.Add(peer.escortFor), true
	}
}

// attest sends the host the new inputs of the reply that an escort has just passed.
func (in *instance) attest(t *actor.Turn, peer, host *seat) {
	e, a := peer.escort, peer.escort.attesting
	if a == nil {
		return
	}
	for input := range e.News {
		a.sent, a.fresh = a.sent+1, a.fresh+1
		m := &wire.Attested{Instance: in.id, Reign: in.state.Reign, Peer: peer.Player, Serial: signed.Serial(in.state.Audit.Order, a.sent), Seen: input.Seen}
		if in.input != nil {
			m.Packed = in.input.Pack(nil, input.Record)
		}
		audit.StampInput(in.state.Audit.Key, m)
		t.Send(host.link.Session, m)
		if e.unread += len(m.Packed) + attestedSize; e.unread > maxUnread {
			return
		}
	}
}

// The rest follow the escort, and do nothing if it does not attest.

func (a *attesting) mark() {
	if a != nil {
		a.fresh, a.marked = 0, min(a.fresh, feed.EscortTicks)
	}
}

func (a *attesting) answer() {
	if a != nil {
		a.owed += a.marked
	}
}

func (a *attesting) changeLink() {
	if a != nil {
		a.fresh, a.marked = 0, 0
	}
}

// judge takes a seal's count. It allows for the last mark's inputs, and for a third being lost between nodes.
func (a *attesting) judge(now time.Time, order, inputs uint32) {
	switch {
	case a == nil || now.Sub(a.judged) < judgeEvery:
	case a.based:
		stepped := int(int32(inputs - a.base))
		a.neglected, a.due, a.judged = 3*(stepped+feed.EscortTicks) < 2*a.due, a.owed, now
	case order > a.order:
		*a = attesting{order: a.order, sent: a.sent, based: true, base: inputs}
	}
}
