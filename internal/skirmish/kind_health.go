package skirmish

import (
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/sensor"
)

func applyHealth(w *world, s *sensor.Sensor, auth *sensor.HealthAuth, sense *sensor.HealthSense) {
	if floor, _ := floors.ensure(w.frame, s.ID); floor != nil {
		floor.Squad, floor.Minimum = uint32(s.On), round(auth.Minimum, sliver)
	}
	squad, _ := squads.find(w.frame, s.On)
	// The squad's own sensor says who lives, so a fraction of 0 kills nobody.
	if squad == nil || sense.Fraction == 0 {
		return
	}
	want := round(sense.Fraction, sliver)
	if alive, health := w.muster(s.On, squad); alive > 0 && squad.fraction(health) != want {
		w.shareOut(s.On, squad, want*fixed.Num(squad.Count)-health)
	}
}

// readHealth leaves the fraction of a squad that has never been placed as it was declared.
func readHealth(w *world, s *sensor.Sensor, sense *sensor.HealthSense) {
	if squad, _ := squads.find(w.frame, s.On); squad != nil && squad.Placed {
		_, health := w.muster(s.On, squad)
		sense.Fraction = squad.fraction(health)
	}
}

// fraction rounds up, so that it is 0 only when all are dead, and equals a floor only at that floor.
func (s *Squad) fraction(health fixed.Num) fixed.Num {
	count := fixed.Num(s.Count)
	return min((health/sliver+count-1)/count*sliver, fixed.One)
}
