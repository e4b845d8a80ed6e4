package skirmish

import (
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/sensor"
)

const switchReach = fixed.One * 3 / 2

func applySwitch(w *world, s *sensor.Sensor, auth *sensor.SwitchAuth, sense *sensor.SwitchSense) {
	if lever, _ := switches.ensure(w.frame, s.ID); lever != nil {
		at := snap(w.ground.standAt(s.Place))
		*lever = Switch{Sensor: uint32(s.ID), X: at.X, Y: at.Y, Enabled: auth.Enabled, On: sense.On, UsedBy: sense.UsedBy, Offered: auth.Offered}
		setPlayers(&lever.OfferedTo, auth.OfferedTo.Slice())
	}
}

func readSwitch(w *world, s *sensor.Sensor, sense *sensor.SwitchSense) {
	if lever, _ := switches.find(w.frame, s.ID); lever != nil {
		sense.On, sense.UsedBy = lever.On, lever.UsedBy
	}
}

func (s *Switch) admits(a *Avatar) bool {
	return s.Enabled && sensor.ID(s.Sensor).Concerns(a.team()) && (!s.Offered || s.OfferedTo.Contains(a.Player))
}

// useSwitches turns on every switch that an avatar can use, and reports whether there was one.
func (w *world) useSwitches(a *Avatar) (used bool) {
	all := switches.Rows(w.frame)
	for row := range all {
		lever := &all[row]
		if !lever.On && lever.admits(a) && within(a.pos(), xy(lever.X, lever.Y), switchReach) {
			lever.On, lever.UsedBy, used = true, a.Player, true
		}
	}
	return used
}
