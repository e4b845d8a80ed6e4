package wire

import "github.com/orrery/orrery/schema"

// Limits on what a host sends for an audit, in bytes.
const (
	MaxWindow = 2 << 20 // of one window
	MaxAnswer = 2 << 10 // of it in each Answer
	MaxStamp  = 16

	maxSignature = 64
)

// Digest is a SHA-256.
type Digest [32]byte

// Key is a station's Ed25519 public key.
type Key [32]byte

// Optional streams whether a digest or a key is other than zero, and if so its bytes.
func Optional[T ~[32]byte](s *Stream, v *T) {
	present := *v != T{}
	if s.Bool(&present); present {
		s.Fixed((*v)[:])
	}
}

// To returns the instance that the message is about.
func (m *Seal) To() Instance { return m.Instance }

// To returns the instance that the message is about.
func (m *Answer) To() Instance { return m.Instance }

// Seal is a host's commitment to a window of its reign, which it makes before
// it can know whether that window will be audited.
type Seal struct {
	Instance Instance
	Reign    Reign

	// Window counts from 1 in each reign. It ends after Tick, and takes Size bytes to send.
	Window, Tick, Size uint32

	// Last is set if the reign ended with the window.
	Last bool

	// Order and Held name the roster and the auth state that the host then had.
	Order uint32
	Held  []Held

	// Served has each peer that has had a station in the reign, and still has a seat.
	Served []Served

	// Log is of all that reached the simulation in the window, and State of the
	// keyframe that it ended in, with which the next begins. Handover is of what
	// the host gave its heir, or is zero.
	Log, State, Handover Digest
}

// Served is how many of a peer's inputs a host has stepped so far.
type Served struct {
	Player schema.Player
	Inputs uint32
}

// Stream reads or writes the seal. Evidence holds it in the same form.
func (m *Seal) Stream(s *Stream) {
	Uint(s, &m.Instance)
	Uint(s, &m.Reign)
	Uint(s, &m.Window)
	Uint(s, &m.Tick)
	Uint(s, &m.Size)
	s.Bool(&m.Last)
	Uint(s, &m.Order)
	streamHeld(s, &m.Held)
	List(s, &m.Served, MaxStations, func(served *Served, s *Stream) {
		Uint(s, &served.Player)
		Uint(s, &served.Inputs)
	})
	s.Fixed(m.Log[:])
	s.Fixed(m.State[:])
	Optional(s, &m.Handover)
}

func (m *Seal) stream(s *Stream) { m.Stream(s) }

// Challenge asks a station for the bytes of a window that it has sealed, from
// Offset on. With Seals it asks instead for its seals, from Window on, and that
// Window be sealed now if it is still open.
type Challenge struct {
	Instance Instance
	Reign    Reign
	Window   uint32
	Seals    bool
	Offset   uint32
}

func (m *Challenge) stream(s *Stream) {
	Uint(s, &m.Instance)
	Uint(s, &m.Reign)
	Uint(s, &m.Window)
	s.Bool(&m.Seals)
	Uint(s, &m.Offset)
}

// Answer is part of a window. Size is zero if the station does not have it.
type Answer struct {
	Instance             Instance
	Reign                Reign
	Window, Size, Offset uint32
	Data                 []byte
}

func (m *Answer) stream(s *Stream) {
	Uint(s, &m.Instance)
	Uint(s, &m.Reign)
	Uint(s, &m.Window)
	Uint(s, &m.Size)
	Uint(s, &m.Offset)
	s.Bytes(&m.Data, MaxAnswer)
}
