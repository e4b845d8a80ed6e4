package gateway

import (
	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/transport"
)

// relay sends a packet straight to the socket of a player who shares an instance with the station.
func (s *session) relay(t *actor.Turn, to schema.Player, packet transport.Packet) {
	if peer, ok := s.routes.peer(to); ok && s.limits.allowTo(t.Now, to, len(packet.Data)) {
		t.Send(mail.Socket(peer), packet)
	}
}

// toPeer stamps a message with its true sender, which is what ties a direct
// link's keys to a player. It goes by way of the receiver's session, which
// alone knows whether that player is relay-only.
func (s *session) toPeer(t *actor.Turn, m wire.ToPeer) {
	address := m.Address()
	peer, seated := s.routes.peer(address.Peer)
	if seated && address.Peer != s.who.Player && s.limits.signals.spend(t.Now, 1, SignalsPerSecond) && s.passes(m) {
		*address = wire.Between{Peer: s.who.Player, Station: s.link.Station}
		t.Send(peer, m)
	}
}

func (s *session) fromPeer(t *actor.Turn, m wire.ToPeer) {
	if s.passes(m) {
		s.send(t, m)
	}
}

// passes keeps signals from and to a station whose player or game is relay-only.
func (s *session) passes(m wire.ToPeer) bool {
	if _, signal := m.(*wire.Signal); !signal {
		return true
	}
	if !s.direct || s.routes.content == "" {
		return false
	}
	edition, err := s.games.Edition(s.routes.content)
	return err == nil && !edition.RelayOnly
}
