package check

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/script"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/suggest"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// simulates reports whether this program's simulation is meant for a bubble.
// One that is not belongs to another engine, whose units are its own affair.
func (c *checker) simulates(b *content.Bubble) bool {
	return c.game.NewSimulation != nil && c.edition.Schema.Hash() == c.game.Schema.Hash() &&
		!c.lost[b.Name] && (b.Level.Grid != nil || !c.stock())
}

func (c *checker) stock() bool { return c.game.Schema == skirmish.Game.Schema }

// checkUnits makes each bubble's simulation. That stops at its first mistake,
// so the key that it names is taken out and it is made again.
func (c *checker) checkUnits() {
	units := map[string]map[string]float64{}
	for name, unit := range c.edition.Units {
		units[name] = maps.Clone(unit)
	}
	for _, name := range slices.Sorted(maps.Keys(c.edition.Bubbles)) {
		b := c.edition.Bubbles[name]
		for c.simulates(b) && len(c.Errors) < MaxFindings {
			_, err := c.game.NewSimulation(client.Bubble{Level: b.Level, Units: units})
			if err == nil {
				break
			}
			key := blamed(err.Error(), c.edition.Units)
			if key == nil {
				c.errorf(c.manifest("bubbles", name), "%v", err)
				break
			}
			if !remove(units, key) {
				break // the simulation misses what was taken out
			}
			c.errorf(c.manifest(append([]string{"units"}, key...)...), "%v", err)
		}
	}
}

// blamed returns the unit and key that a message names as units.NAME.KEY, or
// the unit alone that it names as units.NAME or in quotes.
func blamed(message string, units map[string]map[string]float64) (key []string) {
	longest := 0
	try := func(text string, candidate ...string) {
		if len(text) > longest && strings.Contains(message, text) {
			longest, key = len(text), candidate
		}
	}
	for _, name := range slices.Sorted(maps.Keys(units)) {
		try(strconv.Quote(name), name)
		try("units."+name, name)
		for _, field := range slices.Sorted(maps.Keys(units[name])) {
			try("units."+name+"."+field, name, field)
		}
	}
	return key
}

func remove(units map[string]map[string]float64, key []string) (present bool) {
	if len(key) == 1 {
		_, present = units[key[0]]
		delete(units, key[0])
	} else {
		_, present = units[key[0]][key[1]]
		delete(units[key[0]], key[1])
	}
	return present
}

func (c *checker) manifest(key ...string) script.Position {
	return script.Position{File: content.Manifest, Line: c.line(key...)}
}

// checkSensor finds what the runtime lets pass in a declaration, and a host would not.
func (c *checker) checkSensor(at script.Position, s activity.Sensor) {
	b := c.edition.Bubbles[s.Bubble]
	c.checkReach(at, b, s.Place)
	if s.Kind.Name != "squad" || !c.stock() || !c.simulates(b) {
		return
	}
	unit, known := schema.View[sensor.SquadAuth](s.Auth).Unit.String(), skirmish.Units(c.edition.Units)
	if slices.Contains(known, unit) {
		return
	}
	if hint := suggest.Hint(unit, known); hint != "" {
		c.errorf(at, "the game has no unit %q%s", unit, hint)
	} else {
		c.errorf(at, "the game has no unit %q: add it under [units] in %s, or use one of %s", unit, content.Manifest, strings.Join(known, ", "))
	}
}

func (c *checker) checkCapacity(sensors []activity.Sensor) {
	counts := map[[2]string]int{}
	for _, s := range sensors {
		key := [2]string{s.Bubble, s.Kind.Name}
		if counts[key]++; counts[key] == skirmish.MaxSensors+1 && c.stock() && c.simulates(c.edition.Bubbles[s.Bubble]) {
			c.errorf(s.Declared, "this is one %s too many in %q: the stock game holds %d of each kind in a bubble", s.Kind.Name, s.Bubble, skirmish.MaxSensors)
		}
	}
}
