package client

import (
	"time"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/transport"
)

// packing is whether a contact has the same compressor as this station.
type packing struct {
	known, agreed      bool
	greetings, replies backoff
}

// greet names the station's compressor to a contact, until it has heard theirs.
func (l *link) greet(now time.Time, c *contact) {
	if l.contacts.compressor != nil && !c.packing.known && c.packing.greetings.try(now) {
		l.send(&wire.Greeting{Between: wire.Between{Peer: c.player}, Compressor: l.contacts.compressor.Name()})
	}
}

func (s *Station) receiveGreeting(now time.Time, m *wire.Greeting) {
	compressor := s.link.contacts.compressor
	c := s.sender(m.Between)
	if c == nil || compressor == nil {
		return
	}
	c.packing.known, c.packing.agreed = true, m.Compressor == compressor.Name()
	// Replies count against this station's limits, so another may not have them at will.
	if !m.Reply && c.packing.replies.try(now) {
		s.link.send(&wire.Greeting{Between: wire.Between{Peer: m.Peer}, Compressor: compressor.Name(), Reply: true})
	}
}

// pack returns a packet in its shorter form, which lasts until the next call.
func (cs *contacts) pack(c *contact, data []byte) ([]byte, wire.Pulse) {
	if c.packing.agreed {
		if cs.scratch = cs.compressor.Compress(cs.scratch[:0], data); len(cs.scratch) > 0 && len(cs.scratch) < len(data) {
			return cs.scratch, wire.Compressed
		}
	}
	return data, 0
}

// unpack returns the packet that was compressed. One that cannot be read is empty, and so as good as lost.
func (cs *contacts) unpack(data []byte, reliable bool) []byte {
	if cs.compressor == nil {
		return nil
	}
	limit := wire.MaxRelayed
	if reliable {
		limit = transport.MaxReliable
	}
	packet, err := cs.compressor.Decompress(nil, data, limit)
	if err != nil || len(packet) > limit {
		return nil
	}
	return packet
}
