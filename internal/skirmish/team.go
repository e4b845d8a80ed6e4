package skirmish

import (
	"slices"

	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// teamOf returns the team sensor that rules an avatar's life: its fireteam's,
// or else the bubble's own. Both results are nil if there is neither.
func (w *world) teamOf(a *Avatar) (*Team, *Casualties) {
	all := teams.Rows(w.frame)
	for _, team := range [...]sensor.Team{a.team(), sensor.Everyone} {
		if row := slices.IndexFunc(all, func(t Team) bool { return sensor.ID(t.Sensor).Team() == team }); row >= 0 {
			return &all[row], &casualties.Rows(w.frame)[row]
		}
	}
	return nil, nil
}

func (c *Casualties) record(player schema.Player) {
	c.Deaths++
	push(&c.Fallen, player)
	if !c.Dead.Contains(player) {
		push(&c.Dead, player)
	}
}

// push appends to a list, dropping its oldest if it is full.
func push(list *PlayerList16, player schema.Player) {
	if !list.Append(player) {
		list.Remove(list.Slice()[0])
		list.Append(player)
	}
}

// stepTeams forgets the dead who have left, but only while respawning is on:
// leaving and coming back must be no way round a wipe.
func (w *world) stepTeams() {
	for row, team := range teams.Rows(w.frame) {
		dead := &casualties.Rows(w.frame)[row].Dead
		for i := dead.Len() - 1; i >= 0 && team.Respawning; i-- {
			if player := dead.Slice()[i]; w.avatarOf(player) == nil {
				dead.Remove(player)
			}
		}
	}
}
