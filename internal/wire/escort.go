package wire

import "github.com/orrery/orrery/schema"

// MinLag is how much longer than the links explain a peer's inputs must take
// to come back as applied, for that to be a [Grievance].
const MinLag Millis = 250

// Grievance says that a peer's host serves it badly, though perhaps not with
// silence. It accuses nobody: the node escorts the pair, and sees for itself.
type Grievance struct {
	Instance Instance
	Reign    Reign

	// Lag is the least time that an input has lately taken to come back as applied.
	Lag Millis

	// Starved says that many snapshots are missing.
	Starved bool
}

func (m *Grievance) stream(s *Stream) {
	Uint(s, &m.Instance)
	Uint(s, &m.Reign)
	Uint(s, &m.Lag)
	s.Bool(&m.Starved)
}

// Escort is a copy of an escorted peer's reply, or of its host's snapshot, which
// goes by way of the instance. It is a datagram from the peer, and reliable to
// and from the host.
type Escort struct {
	Instance Instance
	Reign    Reign
	Peer     schema.Player // who is escorted, whichever way it goes
	Data     []byte        // without the header of a packet between stations
}

func (m *Escort) stream(s *Stream) {
	Uint(s, &m.Instance)
	Uint(s, &m.Reign)
	Uint(s, &m.Peer)
	s.Bytes(&m.Data, MaxRelayed-PeerHeader)
}

// Mark is a place among the Escorts for one peer. The host sends it back just
// after its next snapshot for that peer, with the snapshot's Tick.
type Mark struct {
	Instance     Instance
	Reign        Reign
	Peer         schema.Player
	Number, Tick uint32
}

func (m *Mark) stream(s *Stream) {
	Uint(s, &m.Instance)
	Uint(s, &m.Reign)
	Uint(s, &m.Peer)
	Uint(s, &m.Number)
	Uint(s, &m.Tick)
}

// Attested is an input that the node has had from an escorted peer. Its Stamp
// stands in for that peer's signature. Serials rise through a reign.
type Attested struct {
	Instance      Instance
	Reign         Reign
	Peer          schema.Player
	Serial        uint64
	Seen          uint32
	Packed, Stamp []byte
}

func (m *Attested) stream(s *Stream) {
	Uint(s, &m.Instance)
	Uint(s, &m.Reign)
	Uint(s, &m.Peer)
	Uint(s, &m.Serial)
	Uint(s, &m.Seen)
	s.Bytes(&m.Packed, MaxWindow)
	s.Bytes(&m.Stamp, MaxStamp)
}

// To returns the instance that the message is for.
func (m *Grievance) To() Instance { return m.Instance }

// To returns the instance that the message is for.
func (m *Escort) To() Instance { return m.Instance }

// To returns the instance that the message is for.
func (m *Mark) To() Instance { return m.Instance }
