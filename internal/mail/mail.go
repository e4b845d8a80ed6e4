package mail

import (
	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// A session also takes any wire.Message, which it sends to its station.

// Opened goes from a socket to its session, before the first packet.
type Opened struct{}

// Hangup says that a link has closed, or asks a socket to close it.
type Hangup struct{}

// Log is a line from an activity's script, or its fault.
type Log struct {
	Activity string
	Line     string
	Fault    bool
}

// Link is one of a player's connections. Its zero value is none.
type Link struct {
	Session actor.ID
	Station wire.Station

	// Login orders a player's links, so that news of an old one, such as its
	// closing, cannot disturb a newer one.
	Login int64
}

// Connect goes from a session to its player, and is repeated now and then.
// Login is zero until the session has been told it.
type Connect struct {
	Name    string
	Station wire.Station
	Login   int64
}

// Connected answers a Connect.
type Connected struct {
	Login    int64
	Resuming bool
}

// Presence goes from a player to their fireteam. Link is zero while they are
// away. A Form, Play or Join command also asks to become a member.
type Presence struct {
	Player  schema.Player
	Name    string
	Link    Link
	Command wire.Command
}

// Quit goes from a player to a fireteam that they are not, or no longer, in.
type Quit struct{ Player schema.Player }

// Membership goes from a fireteam to a player, to say whether they are in it.
// Each is answered with a Presence or a Quit, unless both sides agree they are not.
type Membership struct{ Member bool }

// Mission goes from a fireteam to its activity until Progress has its Serial.
type Mission struct {
	Serial   uint32
	Run      uint32
	Content  string
	Activity string
	Members  []Member

	// Instances are where the members have seats, one for each bubble.
	Instances []wire.Location

	// Over says that the fireteam has moved on, and the activity can go.
	Over bool
}

// Member is one player in a Mission. Session is zero while they are away.
type Member struct {
	Player  schema.Player
	Name    string
	Bubble  string
	Session actor.ID
}

// Progress goes from an activity to its fireteam. A Serial of zero asks for the Mission again.
type Progress struct {
	Serial  uint32
	Outcome wire.Outcome
	Error   string
}

// Booking goes from a fireteam to an instance until it is Booked. It lists
// all the seats that the fireteam wants there, which may be none.
type Booking struct {
	Serial   uint32
	Bubble   string
	Activity string
	Seats    []Seat
}

// Seat is one player in a Booking.
type Seat struct {
	Player schema.Player
	Name   string
	Entry  schema.Place
}

// Booked answers a Booking.
type Booked struct{ Serial uint32 }

// FromStation carries a station's message from its session to an instance.
// Message is nil when the link has closed.
type FromStation struct {
	Player  schema.Player
	Link    Link
	Message wire.ToInstance
}

// Roster goes from an instance to a session, with the session of each seat, by
// which the gateway relays.
type Roster struct {
	Roster   *wire.Roster
	Sessions []actor.ID
}

// Hosting goes from an instance to an activity that has sensors there, at each
// election and each keepalive of the host. The activity answers with a full
// *wire.Auth unless Held is the last that it sent. The instance also passes on
// each *wire.Report of the reign, and passes back each *wire.Auth.
type Hosting struct {
	Instance wire.Instance
	Bubble   string
	Reign    wire.Reign
	Host     schema.Player
	Held     uint32
}

// Grants goes from an activity to a player until it is Granted. It holds the
// oldest of what the activity owes them, in order.
type Grants struct{ Grants []Grant }

// Grant is one reward. Its Number is its place among the activity's effects, from 1.
type Grant struct {
	Number uint32
	Item   string
	Count  int64
}

// Granted says that a player has committed every grant up to Number.
type Granted struct{ Number uint32 }

// Settled goes from an activity to a player that it will never pay again.
type Settled struct{}
