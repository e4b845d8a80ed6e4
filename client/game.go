package client

import (
	"time"

	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/level"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/rollback"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// TickRate is how many times a second a host steps its simulation.
const TickRate = 30

// TickTime is the length of a tick.
const TickTime = time.Second / TickRate

// Game is what a station needs to know of a game's action.
type Game struct {
	// Schema declares the game's classes, its one input, and its sensor kinds.
	// The server's may have more: see [schema.Reads]. The game sees only its own.
	Schema *schema.Schema

	// NewSimulation returns an empty world for a bubble. Its error, such as a
	// mistake in the units, is what "orrery check" prints. It is nil for a game
	// that works on [Station.Objects] alone.
	NewSimulation func(Bubble) (Simulation, error)

	// Deterministic promises that the same calls give the same Save and the same
	// sense state on every machine, and that Load leaves nothing out. A server that
	// has the simulation then audits its hosts, by replaying them.
	//
	// Revision must change whenever the simulation would play differently. A host
	// is audited only by a server with the same revision and schema.
	Deterministic bool
	Revision      int

	// Replication may declare spaces, rules, policies and a cascade. Without any,
	// everyone gets every object. The station sets its Schema, Tick and PacketSize.
	Replication replica.Config

	// NewBot returns a player for "orrery trial" and "orrery bots". It may be nil.
	NewBot func(seed uint64) Bot

	// Modes are the deterministic matches that the game can play: see [Station.JoinMatch].
	Modes []rollback.Mode
}

// Bubble is what a simulation is made from. It is the same on every station.
type Bubble struct {
	Level *level.Level

	// Units holds the numbers under [units.NAME] in orrery.toml.
	Units map[string]map[string]float64

	// MaxAI is the most AI units in the world at once, or zero for no limit.
	// Squads of higher priority have the first claim on them.
	MaxAI int

	// Seed differs between instances of the bubble.
	Seed uint64
}

// Simulation is one bubble's world. Every station has one, but only the host's
// is stepped. Everything from outside reaches it through these methods, so the
// same calls give the same world. It must not keep any slice that it is given.
type Simulation interface {
	// Seat gives an avatar to each of these players, and to no others.
	Seat(seats []Seat)

	// Step advances one tick. A seated player who is missing from inputs has
	// sent nothing in time, and stands still.
	Step(tick uint32, inputs []Input)

	// Apply makes the world agree with a sensor, and Read sets the sensor's
	// sense state from the world. See [sensor.Define]. The host seats its
	// players first, and applies a sensor before those attached to it.
	Apply(s *sensor.Sensor)
	Read(s *sensor.Sensor)

	// Keep removes from the world all that belongs to sensors other than these.
	Keep(sensors []sensor.ID)

	// Publish adds the objects that other stations see to an empty world. Their
	// IDs must be under 2³¹. See [Station.Objects] for objects of other kinds.
	Publish(world *replica.World)

	// Adopt replaces the world with a station's duplicas, keeping their IDs,
	// when the host has gone without handing over. They may be stale or
	// missing: every sensor is applied next.
	Adopt(world *replica.World)

	// Save appends the whole state to dst, for Load on the next host.
	Save(dst []byte) []byte
	Load(state []byte) error

	// Predict moves a player's avatar, a record in world, as Step would for one
	// input. It leaves the simulation's own state alone. The world is the one on
	// the screen when an input is new, and the host's latest when it is replayed.
	Predict(avatar, input []byte, world *replica.World)
}

// Locator is a Simulation whose players walk from bubble to bubble. Stations
// then see for themselves when a player nears an exit, and when they reach it.
// Any other game calls [Station.Cross]. A host also uses it to check a peer who
// crosses, on a world in which that peer's avatar is the host's own.
type Locator interface {
	// Locate returns where an avatar is, and whether its player could be moved
	// to another instance without minding. It leaves the simulation's own state alone.
	Locate(avatar []byte, world *replica.World) (at fixed.Vec3, calm bool)
}

// Seat is a player's place in an instance.
type Seat struct {
	Player schema.Player

	// Team may change while the player stays.
	Team sensor.Team

	// Entry is the exit that the player came in by, or zero.
	Entry schema.Place

	// Away is set while the seat is held for a player who has lost the link.
	// The avatar stays, but takes no part: it is not hurt, hunted or counted.
	Away bool

	// Moved is set for a player who was brought from another instance of this
	// bubble. A new avatar then appears at At, or on the nearest floor, whatever
	// the entry or the team's rally point.
	Moved bool
	At    fixed.Vec3
}

// Input is one player's controls for one tick.
type Input struct {
	Player schema.Player

	// Record is laid out by the schema's input.
	Record []byte

	// Seen is the tick that was on the player's screen, for judging a shot.
	Seen uint32
}

// View is what a player sees at one moment.
type View struct {
	Player schema.Player
	Team   sensor.Team
	Level  *level.Level

	// World has the player's own avatar predicted, and the rest interpolated,
	// at Fraction of the way from World.Tick to the next tick.
	World    *replica.World
	Fraction float64

	Goal Goal

	// Beyond is what can be seen through the exit that the player is near, or nil.
	Beyond *Beyond
}

// Beyond is a neighbouring bubble. When the player crosses, the two change
// places, so nobody who crosses with them is out of sight for a moment.
type Beyond struct {
	Level *level.Level

	// Offset is what to add to a position there, to draw it beside this bubble.
	Offset fixed.Vec3

	// World is nil until the station has a seat there. It leaves out the avatars
	// of players who can be seen here and, from a private bubble, of strangers.
	World    *replica.World
	Fraction float64
}

// Goal is what the objective asks of a player in this bubble.
type Goal struct {
	// Kind is the target sensor's kind. It is empty if the player has only to
	// walk to Place, or if there is no goal.
	Kind   string
	Sensor sensor.ID
	Place  schema.Place

	// Exit says that the target is in another bubble, and Place is the way there.
	Exit bool
}

// Bot plays as a person would: it sees only a View.
type Bot interface {
	// Play sets input, a record of the schema's input, for the next tick.
	Play(view *View, input []byte)
}
