package mail

import (
	"time"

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
	Identity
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

	Character *Character
	Moved     time.Time       // the last that the player's actor has heard of
	Shuns     []schema.Player // see Bounds
}

// Moved goes from a fireteam to a player who has been moved to another instance,
// so that their next fireteam does not move them again too soon.
type Moved struct{ At time.Time }

// A player also takes a *wire.Invitation from a fireteam.

// Quit goes from a player to a fireteam that they are not, or no longer, in.
type Quit struct{ Player schema.Player }

// Membership goes from a fireteam to a player, to say whether they are in it.
// Each is answered with a Presence or a Quit, unless both sides agree they are not.
type Membership struct{ Member bool }

// Travel carries a station's message from its session to its fireteam.
type Travel struct {
	Player schema.Player
	wire.Travel
}

// Passage asks an instance whether a player has reached an exit. It comes back
// to their fireteam if the host agrees.
type Passage struct {
	Player schema.Player
	Exit   uint16
}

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

// Draining goes from a node to each activity that it runs, as it begins to drain.
type Draining struct{}

// Moving goes from a session to its instances, when its station is first asked to move to another node.
type Moving struct{ Player schema.Player }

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

	// Barred are the players whom the instance's auditor has failed.
	Barred []schema.Player
}
