package skirmish

import (
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
)

// calmRadius is how far from every unit a calm player is: past what a stock unit can see.
const calmRadius = 20 * fixed.One

// Locate returns where an avatar is, and whether its player could be moved to
// another instance without losing anything. Health takes seconds to come back,
// so a whole one has not been hurt lately.
func (w *world) Locate(avatar []byte, duplicas *replica.World) (at fixed.Vec3, calm bool) {
	a := schema.View[Avatar](avatar)
	at = fixed.Vec3{X: a.X, Y: a.Y}
	if a.Dead || a.Health < fullHealth {
		return at, false
	}
	for o := range duplicas.All() {
		switch o.Class.Index {
		case ClassUnit:
			if within(a.pos(), schema.View[Unit](o.Record).pos(), calmRadius) {
				return at, false
			}
		case ClassFlag:
			if schema.View[Flag](o.Record).Carrier == a.Player {
				return at, false
			}
		}
	}
	return at, true
}
