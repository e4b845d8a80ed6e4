package world

import (
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
)

const (
	// MaxDedicated is how many dedicated hosts' stations a pool holds.
	MaxDedicated = 10_000

	// hireLasts is how long a host stays with an instance that has stopped asking for it.
	hireLasts = 3 * censusEvery

	// reclaimFor is how long a pool that has just started keeps its hosts for
	// the instances that they may be in the middle of hosting.
	reclaimFor = recoverFor
)

// pool lends dedicated hosts to instances, each station to one. It stores
// nothing: hosts keep connecting, and instances keep asking.
type pool struct {
	started time.Time
	hosts   []*hireling
}

type hireling struct {
	mail.Identity
	session actor.ID
	heard   time.Time

	// work is where it is lent, until a time.
	work  wire.Fireteam
	until time.Time
}

func (p *pool) Start(t *actor.Turn, _ [][]byte) error {
	p.started = t.Now
	return nil
}

func (p *pool) Receive(t *actor.Turn, from actor.ID, message any) {
	switch m := message.(type) {
	case mail.Connect:
		p.connect(t, from, m)
	case mail.Hangup:
		p.hosts = slices.DeleteFunc(p.hosts, func(h *hireling) bool { return h.session == from })
	case mail.Hire:
		p.hire(t, from, m)
	}
	t.WakeAt(t.Now.Add(reclaimFor))
}

func (p *pool) Wake(t *actor.Turn) {
	p.hosts = slices.DeleteFunc(p.hosts, func(h *hireling) bool { return t.Now.Sub(h.heard) >= linkLasts })
	for _, h := range p.hosts {
		if !h.until.IsZero() && !t.Now.Before(h.until) {
			h.lend(t, wire.Fireteam{})
		}
	}
	if len(p.hosts) > 0 {
		t.WakeAt(t.Now.Add(reclaimFor))
	}
}

func (p *pool) connect(t *actor.Turn, session actor.ID, m mail.Connect) {
	i := slices.IndexFunc(p.hosts, func(h *hireling) bool { return h.Player == m.Player })
	switch {
	case i >= 0:
	case len(p.hosts) == MaxDedicated:
		t.Send(session, &wire.Goodbye{Cause: wire.Busy, Reason: "the server has all the dedicated hosts that it can hold"})
		return
	default:
		// It may be hosting already, so it is told nothing until that instance has had time to ask.
		i, p.hosts = len(p.hosts), append(p.hosts, &hireling{Identity: m.Identity, until: t.Now.Add(reclaimFor)})
	}
	h := p.hosts[i]
	if h.session != session {
		t.Send(h.session, &wire.Goodbye{Cause: wire.Busy, Reason: "this host has another link"})
	}
	h.session, h.heard = session, t.Now
	t.Send(session, mail.Connected{Login: t.Now.UnixMicro(), Resuming: true})
	if work := h.work; work.Here.Instance != 0 || h.until.IsZero() {
		t.Send(session, &work)
	}
}

func (p *pool) hire(t *actor.Turn, instance actor.ID, m mail.Hire) {
	work := wire.Fireteam{Content: m.Content, Here: wire.Location{Bubble: m.Bubble, Instance: mail.InstanceOf(instance.Key)}}
	var offer *hireling
	for _, h := range p.hosts {
		here, idle := h.work.Here == work.Here, h.work.Here.Instance == 0
		switch {
		case slices.Contains(m.Keep, h.Player):
			if here || idle {
				h.lend(t, work)
			}
		case here && m.More: // the instance has yet to hear of it
			offer = h
		case here:
			h.lend(t, wire.Fireteam{})
		case idle && m.More && offer == nil && t.Now.Sub(p.started) >= reclaimFor:
			offer = h
		}
	}
	if offer != nil {
		t.Send(instance, mail.Hired{Identity: offer.Identity})
		offer.lend(t, work)
	}
}

// lend sends a host to an instance, or to none. A host follows the same message
// that takes a player to their seat.
func (h *hireling) lend(t *actor.Turn, work wire.Fireteam) {
	h.work, h.until = work, time.Time{}
	if work.Here.Instance != 0 {
		h.until = t.Now.Add(hireLasts)
	}
	t.Send(h.session, &work)
}
