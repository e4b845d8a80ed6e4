package wire

import (
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/transport"
)

// Packed is a [Relay] whose data is compressed, as agreed by a [Greeting].
type Packed Relay

const packedNumber = 8

func (m *Packed) stream(s *Stream) { (*Relay)(m).stream(s) }

// Packet returns the packet that carries m.
func (m Packed) Packet(reliable bool) transport.Packet {
	packet := Relay(m).Packet(reliable)
	packet.Data[0] = packedNumber
	return packet
}

// AsPacked returns the Packed in a packet, if it holds one.
func AsPacked(data []byte) (Packed, bool) {
	m, ok := asRelay(packedNumber, data)
	return Packed(m), ok
}

// IsFromPeer reports whether a packet for a station is in another station's words, and not the node's.
func IsFromPeer(data []byte) bool {
	if len(data) == 0 || int(data[0]) >= len(types) {
		return false
	}
	switch types[data[0]].message.(type) {
	case *Relay, *Packed, ToPeer:
		return true
	}
	return false
}

// ToPeer is a message for another station in the same instance.
type ToPeer interface {
	Message
	Address() *Between
}

// Between addresses a [ToPeer]. On the way up, Peer is the receiver. The node
// then sets both fields to the sender's.
type Between struct {
	Peer    schema.Player
	Station Station
}

// Address returns the address, for the node to change.
func (b *Between) Address() *Between { return b }

func (b *Between) address(s *Stream) {
	Uint(s, &b.Peer)
	Uint(s, &b.Station)
}

// Greeting names the sender's compressor. A receiver that has one too answers
// with a Reply.
type Greeting struct {
	Between
	Compressor string
	Reply      bool
}

func (m *Greeting) stream(s *Stream) {
	m.address(s)
	s.String(&m.Compressor, MaxName)
	s.Bool(&m.Reply)
}

// Reach says whether a station takes direct links. Until it has said so on a
// link, the node passes no [Signal] to it or from it.
type Reach struct{ Direct bool }

func (m *Reach) stream(s *Stream) { s.Bool(&m.Direct) }

// Step is what a [Signal] does. Of two stations, the first is the one whose
// player has the lower number.
type Step uint8

// The steps of a meeting. Only Pass holds data, so no address is gathered or
// sent until both stations and the node have agreed to a direct link.
const (
	Knock  Step = iota // the second asks the first to call
	Call               // the first proposes a meeting, and gives it a number
	Accept             // the second agrees
	Pass               // one's connector speaks to the other's
)

// Signal is a step towards a direct link.
type Signal struct {
	Between
	Step    Step
	Meeting uint32
	Data    []byte
}

func (m *Signal) stream(s *Stream) {
	m.address(s)
	Uint(s, &m.Step)
	Uint(s, &m.Meeting)
	s.Bytes(&m.Data, transport.MaxSignal)
}

// Pulse is the first byte of each datagram on a direct link. What a [Relay]
// would hold follows it, or else nothing.
type Pulse uint8

// The bits of a pulse.
const (
	Hearing    Pulse = 1 << iota // the sender has just had a datagram on this link
	Asking                       // it wants one back at once
	Compressed                   // the rest is as in a [Packed]
	Stranded                     // it has lost the node, or thinks so
)
