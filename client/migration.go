package client

import (
	"fmt"
	"slices"
	"time"

	"github.com/orrery/orrery/internal/hosting"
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
	giving := roster.Giver == me && b.host != nil && b.host.course.Begun() && b.host.reign+1 == roster.Reign
	if giving {
		b.host.handOver(now)
		if heir := b.host.feed(roster.Host); heir != nil {
			b.picture.playout.Expect(now, heir.RoundTrip()/2)
		}
	} else {
		b.abdicate(now)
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
func (h *host) handOver(now time.Time) {
	b := h.bubble
	h.until = h.course.Tick() + overlap
	m := h.course.Handover()
	m.Until, m.Schema = h.until, b.station.config.Game.Schema.Hash()
	m.Inputs = append(m.Inputs, wire.AppliedInput{Player: b.station.player, Station: b.station.id, Number: h.applied})
	for _, f := range h.feeds {
		m.Inputs = append(m.Inputs, wire.AppliedInput{Player: f.player, Station: f.station, Number: f.Applied()})
	}
	if last := h.course.Seal(true); last != nil {
		last.Seal.Handover = hosting.DigestOf(m)
		b.station.commit(now, last)
	}
	if len(b.roster.Stamp) > 0 {
		hosting.Sign(b.station.keys.private(), &b.roster, m)
	}
	// A state that is too large is left out, and the new host uses its duplicas.
	packet := m.Append(wire.AppendPeer(nil, wire.PeerHandover, wire.TagOf(b.Instance, b.roster.Reign)))
	if len(packet) <= transport.MaxReliable-(transport.MaxDatagram-wire.MaxRelayed) {
		b.station.link.relay(b.roster.Host, packet, true)
	}
}

// receiveHandover reads only the first, since a few bytes can unpack to a whole state.
func (h *host) receiveHandover(payload []byte) {
	if m := new(wire.Handover); !h.offered && !h.course.Begun() && m.Unmarshal(payload) == nil {
		h.handover = m
	}
	h.offered = true
}

// tryToBegin starts the simulation, once there is nothing more worth waiting for.
func (h *host) tryToBegin(now time.Time) {
	b, waited := h.bubble, now.Sub(h.elected)
	allInputs := !slices.ContainsFunc(h.feeds, func(f guest) bool { return !f.Ready() })
	switch {
	case h.course.LacksAuth() && (waited < awaitAuth || !h.course.HasAuth()):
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
	graceful := h.handover != nil && h.continueFrom(h.handover)
	if !graceful {
		h.adopt(present - 1)
	}
	if h.handover, b.former = nil, nil; h.course.Begun() {
		b.announce(graceful)
		h.simulate(now, min(max(int(int32(present-h.course.Tick())), 1), overlap))
	}
}

// simulation returns the one to begin the reign in, or nil if the station has had to stop.
// A recorded reign has its own, as its audit will, which nothing else has touched.
func (h *host) simulation() hosting.Simulation {
	b := h.bubble
	if h.course.Window() == 0 {
		return hosting.Adapt(b.simulation)
	}
	fresh, err := b.station.config.Game.NewSimulation(b.setting.bubble(b.Instance))
	if err != nil {
		b.station.stop(fmt.Errorf("%w: bubble %q: %w", ErrIncompatible, b.Bubble, err))
		return nil
	}
	return hosting.Adapt(fresh)
}

// continueFrom takes up a handed-over state, if it can.
func (h *host) continueFrom(m *wire.Handover) bool {
	if m.Schema != h.bubble.station.config.Game.Schema.Hash() || h.course.Window() != 0 && !h.course.Genuine(m) {
		return false
	}
	if simulation := h.simulation(); simulation == nil || h.course.Continue(simulation, m) != nil {
		return false
	}
	for _, input := range m.Inputs {
		if f := h.feed(input.Player); f != nil && f.station == input.Station {
			f.ResumeAfter(input.Number)
		} else if input.Station == h.bubble.station.id {
			h.applied = input.Number
		}
	}
	return true
}

// adopt starts from the station's duplicas, if it has any.
func (h *host) adopt(tick uint32) {
	b := h.bubble
	h.applied = b.applied
	if b.latest != nil {
		h.published.Tick = b.latest.Tick
		for o := range b.latest.All() {
			if !o.ID.Created() {
				h.published.Add(o)
			}
		}
	}
	if simulation := h.simulation(); simulation != nil {
		h.course.Adopt(simulation, tick, &h.published)
	}
}
