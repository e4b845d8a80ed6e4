package skirmish

import (
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/sensor"
)

// muster counts a squad's living units, and sums their health.
func (w *world) muster(id sensor.ID, squad *Squad) (alive int32, health fixed.Num) {
	for _, slivers := range squad.Waiting.Slice() {
		alive, health = alive+1, health+fixed.Num(slivers)*sliver
	}
	all := units.Rows(w.frame)
	for row := range all {
		if sensor.ID(all[row].Squad) == id {
			alive, health = alive+1, health+all[row].Health
		}
	}
	return alive, health
}

// fielded counts a squad's units on the map.
func (w *world) fielded(id sensor.ID) (n int) {
	all := units.Rows(w.frame)
	for row := range all {
		if sensor.ID(all[row].Squad) == id {
			n++
		}
	}
	return n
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
	if squad.Waiting.Len() > 0 {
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
// a unit or taking one past its full health. Waiting units go first, since
// theirs is the health that a new host has not been shown.
func (w *world) shareOut(id sensor.ID, squad *Squad, change fixed.Num) {
	// share gives one unit its part of the change, as one of so many.
	share := func(health fixed.Num, among int) fixed.Num {
		after := min(max(health+change/sliver/fixed.Num(among)*sliver, sliver), fixed.One)
		change -= after - health
		return after
	}
	waiting, all, fielded := squad.Waiting.Slice(), units.Rows(w.frame), w.fielded(id)
	// What is left after equal parts goes to whichever can take it.
	for _, among := range [...]int{len(waiting), 1} {
		for i, slivers := range waiting {
			waiting[i] = int32(share(fixed.Num(slivers)*sliver, max(among-i, 1)) / sliver)
		}
	}
	for _, among := range [...]int{fielded, 1} {
		for row := range all {
			if sensor.ID(all[row].Squad) == id {
				all[row].Health = share(all[row].Health, max(among, 1))
				among--
			}
		}
	}
}
