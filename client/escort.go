package client

import (
	"time"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
)

// A peer that is badly served says so, and the node then escorts it: the peer's
// replies and its host's snapshots also go by way of the node, which judges the host.
const (
	// grieveEvery is how long a peer measures its service for, each time.
	grieveEvery = 2 * time.Second

	// A peer is starved if it has had fewer snapshots than this in that time, or has lost this share.
	fewestSnapshots = int(grieveEvery / TickTime / 3)
	heaviestLoss    = 1.0 / 3
)

// treatment is how a host has served a peer since some time.
type treatment struct {
	since     time.Time
	snapshots int
	lag       uint32 // the fewest inputs that any of those had yet to reflect
}

func (t *treatment) note(lag uint32) {
	if t.snapshots++; t.snapshots == 1 || lag < t.lag {
		t.lag = lag
	}
}

// grieve tells the node of a period that was bad throughout.
func (p *peer) grieve(now time.Time) {
	s, past := p.bubble.station, p.treatment
	if now.Sub(past.since) < grieveEvery {
		return
	}
	p.treatment = treatment{since: now}
	m := &wire.Grievance{
		Instance: p.bubble.Instance, Reign: p.reign, Lag: wire.MillisOf(time.Duration(past.lag) * TickTime),
		Starved: past.snapshots < fewestSnapshots || p.mirror().Loss() >= heaviestLoss,
	}
	if s.impaired == nil && (m.Starved || m.Lag >= wire.MillisOf(s.link.roundTrip)+wire.MinLag) {
		s.link.send(m)
	}
}

// escort sends the node a copy of a packet, if it has asked for those.
func (v *service) escort(p replica.Packet) {
	b, l := v.bubble, &v.bubble.station.link
	switch {
	case v.reign != b.roster.Reign || !l.welcomed:
	case p.Kind == replica.Reply && p.Peer == b.roster.Host && b.seat(b.station.player).Escorted:
		packet := wire.Encode(&wire.Escort{Instance: b.Instance, Reign: v.reign, Peer: b.station.player, Data: p.Data})
		packet.Reliable = false
		l.out.Packets = append(l.out.Packets, packet)
	case p.Kind == replica.Snapshot && b.reigning() && b.seat(p.Peer).Escorted:
		l.send(&wire.Escort{Instance: b.Instance, Reign: v.reign, Peer: p.Peer, Data: p.Data})
		if mark := v.marks[p.Peer]; mark != nil {
			mark.Tick = b.host.published.Tick
			l.send(mark)
			delete(v.marks, p.Peer)
		}
	}
}

// hostOf returns the station's reign that a message from the node is about, if it has that peer.
func (s *Station) hostOf(instance wire.Instance, reign wire.Reign, peer schema.Player) *host {
	if b := s.bubble(instance); b != nil && b.reigning() && b.host.reign == reign && b.host.feed(peer) != nil {
		return b.host
	}
	return nil
}

func (s *Station) receiveEscort(now time.Time, m *wire.Escort) {
	if h := s.hostOf(m.Instance, m.Reign, m.Peer); h != nil && h.feed(m.Peer).ReadEscorted(now, m.Data) == nil {
		_, _ = h.store.Receive(now, h.packet(m.Peer, wire.PeerInputs, m.Data))
	}
}

// receiveMark keeps a mark until the next snapshot has been sent.
func (s *Station) receiveMark(m *wire.Mark) {
	if h := s.hostOf(m.Instance, m.Reign, m.Peer); h != nil {
		h.marks[m.Peer] = m
	}
}
