package skirmish

import (
	"slices"

	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// teamOf returns the team sensor that rules an avatar's life. Both results are
// nil if its fireteam has none: the bubble's own rules nobody.
func (w *world) teamOf(a *Avatar) (*Team, *Casualties) {
	if a.team() == sensor.Everyone {
		return nil, nil
	}
	return w.teamNumbered(a.team())
}

func (w *world) teamNumbered(team sensor.Team) (*Team, *Casualties) {
	all := teams.Rows(w.frame)
	if row := slices.IndexFunc(all, func(t Team) bool { return sensor.ID(t.Sensor).Team() == team }); row >= 0 {
		return &all[row], &casualties.Rows(w.frame)[row]
	}
	return nil, nil
}

// enlist puts an avatar in a team. It is dead if either it or the team says so.
func (w *world) enlist(a *Avatar, life *Life, team sensor.Team) {
	a.Team = int32(team)
	switch _, lost := w.teamOf(a); {
	case lost == nil || a.Dead == lost.Dead.Contains(a.Player):
	case a.Dead:
		push(&lost.Dead, a.Player)
	default:
		life.fell(a)
	}
}

// mourn counts a death, for the player's fireteam and for the bubble.
func (w *world) mourn(a *Avatar) {
	if _, lost := w.teamOf(a); lost != nil {
		lost.record(a.Player)
		if !lost.Dead.Contains(a.Player) {
			push(&lost.Dead, a.Player)
		}
	}
	if _, lost := w.teamNumbered(sensor.Everyone); lost != nil {
		lost.record(a.Player)
	}
}

func (c *Casualties) record(player schema.Player) {
	c.Deaths++
	push(&c.Fallen, player)
}

// push appends to a list, dropping its oldest if it is full.
func push(list *PlayerList16, player schema.Player) {
	if !list.Append(player) {
		list.Remove(list.Slice()[0])
		list.Append(player)
	}
}

// stepTeams forgets the dead who have left the team, but only while respawning is on:
// leaving and coming back must be no way round a wipe.
func (w *world) stepTeams() {
	for row, team := range teams.Rows(w.frame) {
		dead := &casualties.Rows(w.frame)[row].Dead
		for i := dead.Len() - 1; i >= 0 && team.Respawning; i-- {
			player := dead.Slice()[i]
			if a := w.avatarOf(player); a == nil || a.team() != sensor.ID(team.Sensor).Team() {
				dead.Remove(player)
			}
		}
	}
}
