package standin

import (
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

const (
	// A squad's health is one number, in the steps of a health sensor, so that
	// it can rest exactly on a floor. Its units die in turn as it falls.
	fullHealth = 1 << 16
	healthStep = fixed.One / fullHealth

	hitTime     = second / 2
	hitsPerUnit = 3
	leastHits   = 16 // for a whole squad, so that a lone boss lasts a while
)

func survivors(squad *thing) int32 {
	count := schema.View[sensor.SquadAuth](squad.Auth).Count
	return (squad.Health*count + fullHealth - 1) / fullHealth
}

// reconcileHealth makes a squad's health agree with a sensor that was just applied.
func (w *world) reconcileHealth(t *thing) {
	if t.is("squad") {
		if alive := schema.View[sensor.SquadSense](t.Sense).Alive; survivors(t) != alive {
			t.Health = alive * fullHealth / schema.View[sensor.SquadAuth](t.Auth).Count
		}
	} else if squad := w.find(t.On); t.is("health") && squad != nil && squad.Health > 0 {
		// The squad's own sensor says who lives, so a fraction of 0 kills nobody.
		if fraction := schema.View[sensor.HealthSense](t.Sense).Fraction; fraction > 0 {
			squad.Health = int32(fraction / healthStep)
		}
	}
}

func (w *world) stepSquad(t *thing, players []schema.Player) {
	if t.Health == 0 || len(players) == 0 || !t.after(hitTime) {
		return
	}
	var floor int32
	for _, other := range w.things {
		if other.On == t.ID && other.is("health") {
			floor = max(floor, int32(schema.View[sensor.HealthAuth](other.Auth).Minimum/healthStep))
		}
	}
	if t.Health > floor {
		hits := max(hitsPerUnit*schema.View[sensor.SquadAuth](t.Auth).Count, leastHits)
		t.Health = max(t.Health-(fullHealth+hits-1)/hits, floor)
		schema.View[sensor.SquadSense](t.Sense).Alive = survivors(t)
	}
}

// stepHealth leaves the fraction of a squad that has never been placed as it was declared.
func (w *world) stepHealth(t *thing) {
	if squad := w.find(t.On); squad != nil && squad.Generation != 0 {
		schema.View[sensor.HealthSense](t.Sense).Fraction = fixed.Num(squad.Health) * healthStep
	}
}
