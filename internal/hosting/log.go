package hosting

import (
	"fmt"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// MaxDuplicas is how many objects a recorded reign may adopt.
const MaxDuplicas = 1 << 16

// Kind is what an entry records.
type Kind uint8

// The kinds of entry, with the fields that each has.
const (
	Seated    Kind = iota + 1 // Roster, Heard
	Received                  // Auth
	Continued                 // Handover
	Adopted                   // Tick, Duplicas, and their own tick as Seen
	Skipped                   // Tick, which is how many
	Stepped                   // Inputs
	Read                      // Team, and the Sequence of the report if one was sent
	Stated                    // Player, Statement
)

// Entry is one thing that happened to a course. A log is a run of them.
type Entry struct {
	Kind Kind

	Roster     wire.Roster
	Heard      []schema.Player
	Auth       wire.Auth
	Handover   wire.Handover
	Tick, Seen uint32
	Duplicas   []Duplica
	Inputs     []Input
	Team       sensor.Team
	Sequence   uint32
	Player     schema.Player
	Statement  []byte
}

// Stream reads or writes the entry. Reading sets only the fields of its kind.
func (e *Entry) Stream(s *wire.Stream) {
	switch wire.Uint(s, &e.Kind); e.Kind {
	case Seated:
		StreamRoster(s, &e.Roster)
		s.Bytes(&e.Roster.Stamp, wire.MaxStamp)
		wire.List(s, &e.Heard, wire.MaxStations, func(p *schema.Player, s *wire.Stream) { wire.Uint(s, p) })
	case Received:
		StreamAuth(s, &e.Auth)
		s.Bytes(&e.Auth.Stamp, wire.MaxStamp)
	case Continued:
		e.streamHandover(s)
	case Adopted:
		wire.Uint(s, &e.Tick)
		wire.Uint(s, &e.Seen)
		wire.List(s, &e.Duplicas, MaxDuplicas, (*Duplica).stream)
	case Skipped:
		wire.Uint(s, &e.Tick)
	case Stepped:
		wire.List(s, &e.Inputs, wire.MaxStations, (*Input).stream)
	case Read:
		wire.Uint(s, &e.Team)
		wire.Uint(s, &e.Sequence)
	case Stated:
		wire.Uint(s, &e.Player)
		s.Bytes(&e.Statement, wire.MaxRelayed)
	default:
		s.Fail(fmt.Errorf("there is no entry of kind %d", e.Kind))
	}
}

func (e *Entry) streamHandover(s *wire.Stream) {
	var data []byte
	if !s.Reading() {
		data = e.Handover.Append(nil)
	}
	if s.Bytes(&data, wire.MaxWindow); s.Reading() {
		if err := e.Handover.Unmarshal(data); err != nil {
			s.Fail(err)
		}
	}
}

func (d *Duplica) stream(s *wire.Stream) {
	wire.Uint(s, &d.ID)
	wire.Uint(s, &d.Class)
	wire.Uint(s, &d.Owner)
	s.Bytes(&d.Packed, wire.MaxWindow)
}

func (in *Input) stream(s *wire.Stream) {
	wire.Uint(s, &in.Player)
	wire.Uint(s, &in.Number)
	wire.Uint(s, &in.Seen)
	s.Bytes(&in.Packed, wire.MaxWindow)
	if wire.Uint(s, &in.Serial); in.Serial != 0 {
		s.Bytes(&in.Stamp, wire.MaxStamp)
	}
}

// StreamRoster streams the part of a roster that is logged and stamped. It is
// spelt out, so that a field added to the message cannot spoil an older host's stamps.
func StreamRoster(s *wire.Stream, m *wire.Roster) {
	wire.Uint(s, &m.Instance)
	wire.Uint(s, &m.Reign)
	wire.Uint(s, &m.Order)
	wire.Uint(s, &m.Host)
	wire.Uint(s, &m.Giver)
	s.Bool(&m.Bare)
	wire.List(s, &m.Teams, wire.MaxSeats+1, func(t *sensor.Team, s *wire.Stream) { wire.Uint(s, t) })
	wire.List(s, &m.Seats, wire.MaxStations, func(seat *wire.Seat, s *wire.Stream) {
		wire.Uint(s, &seat.Player)
		wire.Uint(s, &seat.Team)
		wire.Uint(s, &seat.Station)
		s.Bool(&seat.Watching)
		s.Bool(&seat.Trusted)
		wire.Uint(s, &seat.Entry)
		s.Bool(&seat.Moved)
		wire.Int(s, &seat.At.X)
		wire.Int(s, &seat.At.Y)
		wire.Int(s, &seat.At.Z)
		wire.Optional(s, &seat.Key)
		wire.Uint(s, &seat.Since)
	})
}

// StreamAuth is the same for a set of auth state.
func StreamAuth(s *wire.Stream, m *wire.Auth) {
	wire.Uint(s, &m.Instance)
	wire.Uint(s, &m.Reign)
	wire.Uint(s, &m.Team)
	s.Bool(&m.Full)
	wire.Uint(s, &m.Serial)
	wire.Uint(s, &m.Acked)
	wire.Uint(s, &m.Age)
	wire.List(s, &m.Sensors, wire.MaxSensors, (*wire.Sensor).Stream)
}
