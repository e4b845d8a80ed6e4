// Package sensor is how a mission reaches into a game's world.
//
// A sensor is a piece of state that a script cares about. Its auth state comes
// down from the script and says what must be; its sense state goes up from the
// host and says what is. A kind of sensor is a declaration in a schema, and a
// [Kind] that joins the declaration to a world. Packing, reconciling and the
// Lua object all follow from those two.
//
// The package imports schema and fixed, and nothing else of Orrery.
package sensor

import "github.com/orrery/orrery/schema"

// Team numbers a fireteam within one instance of a bubble.
type Team uint16

// Everyone is the team of a public bubble's own sensors, which concern all its players.
const Everyone Team = 0

// ID names a sensor within one instance of a bubble. Zero is no sensor.
type ID uint32

// NewID returns the ID of a team's sensor, given its number in the script, from 1.
func NewID(team Team, number uint16) ID { return ID(team)<<16 | ID(number) }

// Team returns the fireteam whose mission declared the sensor.
func (id ID) Team() Team { return Team(id >> 16) }

// Number returns the sensor's number in its script.
func (id ID) Number() uint16 { return uint16(id) }

// Concerns reports whether the sensor sees, and may be used by, a team's players.
func (id ID) Concerns(team Team) bool { return id.Team() == Everyone || id.Team() == team }

// Sensor is one sensor as a host holds it.
type Sensor struct {
	ID   ID
	Kind *schema.Sensor

	// Place is where it is, for a kind declared "at place".
	Place schema.Place

	// On is the sensor that it is attached to, for a kind declared "on" another.
	On ID

	// Generation rises whenever the script starts the sensor afresh, as by
	// placing a squad again. What the world made for an earlier one must go.
	Generation uint32

	// Auth and Sense are records of Kind.Auth and Kind.Sense.
	Auth, Sense []byte
}
