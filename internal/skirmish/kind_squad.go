package skirmish

import (
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/sensor"
)

func applySquad(w *world, s *sensor.Sensor, auth *sensor.SquadAuth, sense *sensor.SquadSense) {
	squad, _ := squads.ensure(w.frame, s.ID)
	if squad == nil {
		return
	}
	if squad.Generation != s.Generation {
		*squad = Squad{Generation: s.Generation, Placed: true}
	}
	squad.Breed, squad.Count = w.breedNamed(auth.Unit.String()), auth.Count
	squad.Place, squad.Goal, squad.Priority = s.Place, auth.Goal, auth.Priority
	squad.Placed = squad.Placed || sense.Alive > 0

	for row := units.Len(w.frame) - 1; row >= 0; row-- {
		switch u := &units.Rows(w.frame)[row]; {
		case sensor.ID(u.Squad) != s.ID:
		case u.Generation != s.Generation:
			units.Remove(w.frame, row)
		default:
			// An adopted unit is what its squad says, whatever the duplica said.
			w.cast(u, &brains.Rows(w.frame)[row], squad.Breed)
		}
	}
	alive, _ := w.muster(s.ID, squad)
	for ; alive > sense.Alive; alive-- {
		w.dismiss(s.ID, squad)
	}
	missing := int(sense.Alive - alive)
	for range missing {
		squad.Waiting.Append(int32(fixed.One / sliver))
	}
	// Only free room is taken here. Nobody yields until the next tick, when every squad is known.
	w.deploy(s.ID, squad, min(missing, w.maxUnits-units.Len(w.frame)))
}

func readSquad(w *world, s *sensor.Sensor, sense *sensor.SquadSense) {
	if squad, _ := squads.find(w.frame, s.ID); squad != nil {
		sense.Alive, _ = w.muster(s.ID, squad)
	}
}
