package wire

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// PeerKind is what a packet between two stations holds.
type PeerKind uint8

// The kinds of packet between stations.
const (
	PeerSnapshot  PeerKind = iota // host to peer
	PeerInputs                    // peer to host
	PeerHandover                  // old host to new, reliably
	PeerMessages                  // either way: calls, reliable changes and the moving of masters
	PeerRequest                   // host to peer: the numbers of the inputs that it is to sign
	PeerStatement                 // peer to host
)

// Tag marks a packet between stations as belonging to one reign of one instance.
type Tag uint32

// PeerHeader is the size of a kind and a tag.
const PeerHeader = 4

const kindBits, kindMask = 3, 1<<3 - 1

// TagOf returns a reign's tag.
func TagOf(instance Instance, reign Reign) Tag {
	return Tag(uint32(instance)+uint32(reign)) << kindBits
}

// AppendPeer starts a packet between stations.
func AppendPeer(dst []byte, kind PeerKind, tag Tag) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(tag)|uint32(kind))
}

// SplitPeer takes apart a packet between stations.
func SplitPeer(data []byte) (kind PeerKind, tag Tag, payload []byte, ok bool) {
	if len(data) < PeerHeader {
		return 0, 0, nil, false
	}
	header := binary.LittleEndian.Uint32(data)
	return PeerKind(header & kindMask), Tag(header &^ kindMask), data[PeerHeader:], true
}

// MaxState is the largest simulation state that can be handed over, in bytes.
// Without its runs of zeros it must also fit a reliable packet.
const MaxState = 16 << 20

// Handover is a host's whole state, for its successor.
type Handover struct {
	// State is the simulation after Tick. The old host keeps the picture moving
	// until it hears from the new one, or until tick Until.
	Tick, Until uint32
	State       []byte

	// Schema is the hash of the old host's own schema. A game with another cannot read State.
	Schema uint64

	Inputs  []AppliedInput
	Sensors []AppliedSensor

	// Signature is the old host's, if the new reign is audited: it answers for the state, and its heir does not.
	Signature []byte
}

// AppliedInput is the last of a station's inputs that a state reflects.
type AppliedInput struct {
	Player  schema.Player
	Station Station
	Number  uint32
}

// AppliedSensor is the generation of a sensor that a state reflects.
type AppliedSensor struct {
	ID         sensor.ID
	Generation uint32
}

// Append appends the handover's bytes to dst.
func (m *Handover) Append(dst []byte) []byte {
	s := Writer(dst)
	m.stream(s)
	return s.Data()
}

// Unmarshal reads what Append wrote.
func (m *Handover) Unmarshal(data []byte) error {
	s := Reader(data)
	m.stream(s)
	if err := s.Err(); err != nil {
		return fmt.Errorf("a malformed handover: %w", err)
	}
	return nil
}

func (m *Handover) stream(s *Stream) {
	Uint(s, &m.Tick)
	Uint(s, &m.Until)
	Uint(s, &m.Schema)
	List(s, &m.Inputs, MaxSeats, func(a *AppliedInput, s *Stream) {
		Uint(s, &a.Player)
		Uint(s, &a.Station)
		Uint(s, &a.Number)
	})
	List(s, &m.Sensors, MaxSensors*(MaxSeats+1), func(a *AppliedSensor, s *Stream) {
		Uint(s, &a.ID)
		Uint(s, &a.Generation)
	})
	s.Bytes(&m.Signature, maxSignature)
	s.Sparse(&m.State)
}

// Sparse streams a simulation's state, of up to MaxState bytes, to the end of the message.
func (s *Stream) Sparse(state *[]byte) {
	if s.reading {
		*state = readSparse(s)
	} else {
		writeSparse(s, *state)
	}
}

// A frame is mostly room for entities that do not exist, so it is sent as runs:
// a count of zeros, then some bytes. A run ends at this many zeros.
const sparseGap = 4

func writeSparse(s *Stream, state []byte) {
	for len(state) > 0 {
		var zeros uint32
		for int(zeros)+8 <= len(state) && binary.LittleEndian.Uint64(state[zeros:]) == 0 {
			zeros += 8
		}
		for int(zeros) < len(state) && state[zeros] == 0 {
			zeros++
		}
		state = state[zeros:]
		end := 0
		for i := 0; i < len(state) && i < end+sparseGap; i++ {
			if state[i] != 0 {
				end = i + 1
			}
		}
		run := state[:end]
		Uint(s, &zeros)
		s.Bytes(&run, MaxState)
		state = state[end:]
	}
}

func readSparse(s *Stream) (state []byte) {
	for len(s.data) > 0 {
		var zeros uint32
		var run []byte
		Uint(s, &zeros)
		s.Bytes(&run, MaxState)
		if int64(len(state))+int64(zeros)+int64(len(run)) > MaxState {
			s.Fail(errors.New("its state is too large"))
			return nil
		}
		state = append(append(state, make([]byte, zeros)...), run...)
	}
	return state
}
