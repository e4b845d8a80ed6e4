package skirmish

import (
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/sensor"
)

// muster counts a squad's living units, and sums their health.
func (w *world) muster(id sensor.ID, squad *Squad) (alive int32, health fixed.Num) {
	alive, health = squad.Waiting, squad.WaitingHealth
	all := units.Rows(w.frame)
	for row := range all {
		if sensor.ID(all[row].Squad) == id {
			alive, health = alive+1, health+all[row].Health
		}
	}
	return alive, health
}

// spare returns how much health a squad can lose before it is at a floor.
func (w *world) spare(id sensor.ID) fixed.Num {
	var minimum fixed.Num
	for _, floor := range floors.Rows(w.frame) {
		if sensor.ID(floor.Squad) == id {
			minimum = max(minimum, floor.Minimum)
		}
	}
	if minimum > 0 {
		if squad, _ := squads.find(w.frame, id); squad != nil {
			_, health := w.muster(id, squad)
			return max(health-minimum*fixed.Num(squad.Count), 0)
		}
	}
	return fixed.Max
}

func (w *world) shielded(id sensor.ID) bool { return w.spare(id) == 0 }

// hurt takes hit points from a unit, and removes it if they were its last.
func (w *world) hurt(row int, points fixed.Num) {
	u, kind := &units.Rows(w.frame)[row], w.breed(brains.Rows(w.frame)[row].Breed)
	loss := (points.Div(kind.health) + sliver - 1) &^ (sliver - 1)
	if u.Health -= min(loss, w.spare(sensor.ID(u.Squad))); u.Health <= 0 {
		units.Remove(w.frame, row)
	}
}

// dismiss removes one of a squad's units: one that is waiting, or else the
// weakest, which is the likeliest to have died on the last host.
func (w *world) dismiss(id sensor.ID, squad *Squad) {
	if squad.Waiting > 0 {
		squad.release()
		return
	}
	all, weakest := units.Rows(w.frame), -1
	for row := range all {
		if sensor.ID(all[row].Squad) == id && (weakest < 0 || all[row].Health <= all[weakest].Health) {
			weakest = row
		}
	}
	units.Remove(w.frame, weakest)
}

// shareOut changes a squad's total health, as evenly as it can without killing
// a unit or taking one past its full health.
func (w *world) shareOut(id sensor.ID, squad *Squad, change fixed.Num) {
	give := func(health *fixed.Num, holders int32, amount fixed.Num) {
		before := *health
		*health = min(max(before+amount, sliver*fixed.Num(holders)), fixed.One*fixed.Num(holders))
		change -= *health - before
	}
	alive, _ := w.muster(id, squad)
	even, all := change/sliver/fixed.Num(alive)*sliver, units.Rows(w.frame)
	give(&squad.WaitingHealth, squad.Waiting, even*fixed.Num(squad.Waiting))
	for row := range all {
		if sensor.ID(all[row].Squad) == id {
			give(&all[row].Health, 1, even)
		}
	}
	// What is left goes to whichever can take it.
	for row := range all {
		if sensor.ID(all[row].Squad) == id {
			give(&all[row].Health, 1, change)
		}
	}
	give(&squad.WaitingHealth, squad.Waiting, change)
}
