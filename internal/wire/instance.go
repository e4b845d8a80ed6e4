package wire

import (
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// Instance names one running copy of a bubble.
type Instance uint64

// Reign numbers one host's turn in an instance, from 1.
type Reign uint32

// ToInstance is a message that a station addresses to one of its instances.
type ToInstance interface {
	Message
	To() Instance
}

// To returns the instance that the message is for.
func (m *Attend) To() Instance { return m.Instance }

// To returns the instance that the message is for.
func (m *Report) To() Instance { return m.Instance }

// To returns the instance that the message is for.
func (m *Complaint) To() Instance { return m.Instance }

// To returns the instance that the message is for.
func (m *Probe) To() Instance { return m.Instance }

// Attend takes up a seat. A station sends it once it has the bubble's setting,
// on each new link, when its fitness changes, and as a slow keepalive. It says
// what the station holds, and the node sends whatever is newer.
type Attend struct {
	Instance Instance
	Fitness  Fitness

	// Roster is the Serial of the roster that the station holds.
	Roster uint32

	// Held is, for a host, the last Auth that it has from each team in Reign.
	Reign Reign
	Held  []Held
}

// Fitness is how well a station could host.
type Fitness struct {
	Hidden    bool // its window is out of sight, and may be throttled
	Leaving   bool // it is about to go
	Current   bool // it has the whole world, as master or as duplicas
	RoundTrip Millis
}

// Held names the last Auth that a host has from a team's activity.
type Held struct {
	Team   sensor.Team
	Serial uint32
}

func (m *Attend) stream(s *Stream) {
	Uint(s, &m.Instance)
	s.Bool(&m.Fitness.Hidden)
	s.Bool(&m.Fitness.Leaving)
	s.Bool(&m.Fitness.Current)
	Uint(s, &m.Fitness.RoundTrip)
	Uint(s, &m.Roster)
	Uint(s, &m.Reign)
	List(s, &m.Held, MaxSeats+1, func(h *Held, s *Stream) {
		Uint(s, &h.Team)
		Uint(s, &h.Serial)
	})
}

// Roster is who is in an instance, and who hosts it.
type Roster struct {
	Instance Instance
	Serial   uint32
	Reign    Reign
	Host     schema.Player

	// Giver is the last reign's host, if it is to hand its state over.
	Giver schema.Player

	Seats []Seat

	// Teams are the activities that have sensors here.
	Teams []sensor.Team
}

// Seat is one player in a Roster. Station is zero while the player is away.
type Seat struct {
	Player  schema.Player
	Name    string
	Team    sensor.Team
	Entry   schema.Place
	Station Station
}

func (m *Roster) stream(s *Stream) {
	Uint(s, &m.Instance)
	Uint(s, &m.Serial)
	Uint(s, &m.Reign)
	Uint(s, &m.Host)
	Uint(s, &m.Giver)
	List(s, &m.Seats, MaxSeats, (*Seat).stream)
	List(s, &m.Teams, MaxSeats+1, func(t *sensor.Team, s *Stream) { Uint(s, t) })
}

func (seat *Seat) stream(s *Stream) {
	Uint(s, &seat.Player)
	s.String(&seat.Name, MaxName)
	Uint(s, &seat.Team)
	Uint(s, &seat.Entry)
	Uint(s, &seat.Station)
}

// Auth is an atomic set of changes from one activity to a host.
type Auth struct {
	Instance Instance
	Reign    Reign
	Team     sensor.Team

	// A Full set holds every sensor. Any other follows the set whose Serial is one less.
	Full   bool
	Serial uint32

	// Acked is the Sequence of the last Report that is committed.
	Acked uint32

	Sensors []Sensor
}

// Sensor is the committed state of one sensor. Auth and Sense are packed.
type Sensor struct {
	Number      uint16
	Kind        uint16
	Place       schema.Place
	On          uint16
	Generation  uint32
	Auth, Sense []byte
}

func (m *Auth) stream(s *Stream) {
	Uint(s, &m.Instance)
	Uint(s, &m.Reign)
	Uint(s, &m.Team)
	s.Bool(&m.Full)
	Uint(s, &m.Serial)
	Uint(s, &m.Acked)
	List(s, &m.Sensors, MaxSensors, (*Sensor).stream)
}

func (m *Sensor) stream(s *Stream) {
	Uint(s, &m.Number)
	Uint(s, &m.Kind)
	Uint(s, &m.Place)
	Uint(s, &m.On)
	Uint(s, &m.Generation)
	s.Bytes(&m.Auth, MaxRecord)
	s.Bytes(&m.Sense, MaxRecord)
}

// Report is an atomic set of sense state from a host to one activity. It holds
// every sensor whose present state is not yet acknowledged, so it replaces any
// earlier report of its reign, and is safe to repeat.
type Report struct {
	Instance Instance
	Reign    Reign
	Team     sensor.Team
	Sequence uint32
	Senses   []Sense
}

// Sense is one sensor's packed sense state, and the generation that it answers.
type Sense struct {
	Number     uint16
	Generation uint32
	State      []byte
}

func (m *Report) stream(s *Stream) {
	Uint(s, &m.Instance)
	Uint(s, &m.Reign)
	Uint(s, &m.Team)
	Uint(s, &m.Sequence)
	List(s, &m.Senses, MaxSensors, (*Sense).Stream)
}

// Stream reads or writes the sense state. Journals hold it in the same form.
func (m *Sense) Stream(s *Stream) {
	Uint(s, &m.Number)
	Uint(s, &m.Generation)
	s.Bytes(&m.State, MaxRecord)
}

// Complaint says how long a peer has heard nothing from its host. The peer
// repeats it for as long as that lasts.
type Complaint struct {
	Instance Instance
	Reign    Reign
	Silence  Millis
}

func (m *Complaint) stream(s *Stream) {
	Uint(s, &m.Instance)
	Uint(s, &m.Reign)
	Uint(s, &m.Silence)
}

// Probe asks a host whether it is there. The host sends it back.
type Probe struct {
	Instance Instance
	Reign    Reign
}

func (m *Probe) stream(s *Stream) {
	Uint(s, &m.Instance)
	Uint(s, &m.Reign)
}
