package activity

import "github.com/orrery/orrery/internal/values"

// Values returns the sensor's fields by name, as plain values. A place is its name or nil, and a player a schema.Player.
func (s Sensor) Values() (auth, sense map[string]any) {
	return values.Record(s.Kind.Auth, s.Auth, s.level), values.Record(s.Kind.Sense, s.Sense, s.level)
}
