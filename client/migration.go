package client

import (
	"slices"
	"time"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/transport"
)

// In a graceful migration the old host sends its state as soon as it learns of
// the election, and reports nothing more. It goes on simulating, only to keep
// everyone's picture moving, while the peers send their inputs to both hosts.
// The new host loads the state, runs the ticks that it took to arrive, and is
// then level with the old one.
//
// In an ungraceful one the new host adopts its duplicas, and reconciles them
// with the committed state of every sensor. An empty bubble is restored the
// same way, from no duplicas.
const (
	// overlap is the most ticks that an old host runs after handing over.
	overlap = 3 * TickRate / 2

	// A new host waits this long after its election for the peers' inputs, for
	// the old host's state, and for the last of the activities.
	awaitInputs   = 350 * time.Millisecond
	awaitHandover = 900 * time.Millisecond
	awaitAuth     = time.Second
)

// changeHost follows the roster into a new reign.
func (b *bubble) changeHost(now time.Time) {
	me, roster := b.station.player, &b.roster
	giving := roster.Giver == me && b.host != nil && b.host.live && b.host.reign+1 == roster.Reign
	if giving {
		b.host.handOver()
		if heir := b.host.feed(roster.Host); heir != nil {
			b.picture.playout.Expect(now, heir.RoundTrip()/2)
		}
	} else {
		b.host = nil
	}
	if b.peer != nil && b.peer.mirror().Following() {
		b.former = b.peer
	}
	b.peer = nil

	switch roster.Host {
	case 0:
	case me:
		b.host = newHost(now, b)
	default:
		b.peer = newPeer(now, b)
	}
}

// handOver sends the whole state to the roster's host.
func (h *host) handOver() {
	b := h.bubble
	h.until = h.tick + overlap
	m := wire.Handover{Tick: h.tick, Until: h.until, Schema: b.station.config.Game.Schema.Hash(), State: b.simulation.Save(nil)}
	m.Inputs = append(m.Inputs, wire.AppliedInput{Player: b.station.player, Station: b.station.id, Number: h.applied})
	for _, f := range h.feeds {
		m.Inputs = append(m.Inputs, wire.AppliedInput{Player: f.player, Station: f.station, Number: f.Applied()})
	}
	for _, l := range h.ledgers {
		for _, e := range l.entries {
			m.Sensors = append(m.Sensors, wire.AppliedSensor{ID: e.ID, Generation: e.Generation})
		}
	}
	// A state that is too large is left out, and the new host uses its duplicas.
	packet := m.Append(wire.AppendPeer(nil, wire.PeerHandover, wire.TagOf(b.Instance, b.roster.Reign)))
	if len(packet) <= transport.MaxReliable-(transport.MaxDatagram-wire.MaxRelayed) {
		b.station.link.relay(b.roster.Host, packet, true)
	}
}

func (h *host) receiveHandover(payload []byte) {
	if m := new(wire.Handover); !h.live && m.Unmarshal(payload) == nil {
		h.handover = m
	}
}

// tryToBegin starts the simulation, once there is nothing more worth waiting for.
func (h *host) tryToBegin(now time.Time) {
	b, waited := h.bubble, now.Sub(h.elected)
	anyAuth := slices.ContainsFunc(h.ledgers, func(l *ledger) bool { return l.serial != 0 })
	allInputs := !slices.ContainsFunc(h.feeds, func(f guest) bool { return !f.Ready() })
	switch {
	case h.lacksAuth() && (waited < awaitAuth || !anyAuth):
		return
	case b.roster.Giver != 0 && h.handover == nil && waited < awaitHandover:
		return
	case h.handover != nil && !allInputs && waited < awaitInputs:
		return
	}

	// Ticks carry on from the last reign's clock, so no station's picture runs backwards.
	present := uint32(1)
	if b.former != nil {
		present = b.former.mirror().HostTick(now)
	} else if b.latest != nil {
		present = b.latest.Tick + 1
	}
	graceful := h.handover != nil && h.handover.Schema == b.station.config.Game.Schema.Hash() && b.simulation.Load(h.handover.State) == nil
	if graceful {
		h.continueFrom(h.handover)
	} else {
		h.adopt(present - 1)
	}
	h.live, h.handover, b.former = true, nil, nil
	h.seat()
	for _, l := range h.ledgers {
		l.apply(b.simulation)
	}
	b.announce(graceful)
	h.simulate(now, min(max(int(int32(present-h.tick)), 1), overlap))
}

// continueFrom takes up a handed-over state that is already loaded.
func (h *host) continueFrom(m *wire.Handover) {
	h.tick = m.Tick
	for _, input := range m.Inputs {
		if f := h.feed(input.Player); f != nil && f.station == input.Station {
			f.ResumeAfter(input.Number)
		} else if input.Station == h.bubble.station.id {
			h.applied = input.Number
		}
	}
	for _, applied := range m.Sensors {
		if l := h.ledger(applied.ID.Team()); l != nil {
			l.inherit(applied)
		}
	}
}

// adopt starts from the station's duplicas, if it has any.
func (h *host) adopt(tick uint32) {
	b := h.bubble
	h.tick, h.applied = tick, b.applied
	if b.latest != nil {
		h.published.Tick = b.latest.Tick
		for o := range b.latest.All() {
			if !o.ID.Created() {
				h.published.Add(o)
			}
		}
	}
	b.simulation.Adopt(&h.published)
}
