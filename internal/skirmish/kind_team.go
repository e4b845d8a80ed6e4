package skirmish

import (
	"slices"

	"github.com/orrery/orrery/sensor"
)

func applyTeam(w *world, s *sensor.Sensor, auth *sensor.TeamAuth, sense *sensor.TeamSense) {
	known, _ := teams.find(w.frame, s.ID)
	team, row := teams.ensure(w.frame, s.ID)
	if team == nil {
		return
	}
	lost := &casualties.Rows(w.frame)[row]
	setPlayers(&lost.Fallen, sense.Fallen.Slice())
	lost.Deaths = sense.Deaths
	if s.ID.Team() == sensor.Everyone {
		*team = Team{Sensor: uint32(s.ID), Respawning: true}
		return
	}
	// Players are seated before a world first hears of their rally point.
	rallied := int32(auth.Rallies-team.Rallies) > 0 || known == nil && auth.Rally != 0
	*team = Team{Sensor: uint32(s.ID), Rallies: auth.Rallies, Respawning: auth.Respawning, Rally: auth.Rally}
	setPlayers(&lost.Dead, sense.Dead.Slice())

	for row := range avatars.Len(w.frame) {
		a, life := &avatars.Rows(w.frame)[row], &lives.Rows(w.frame)[row]
		if own, _ := w.teamOf(a); own != team {
			continue
		}
		// A rally from before the world began does not fetch those who have just walked in, or been moved here.
		gathered := rallied && (known != nil || life.Entry == 0 && !life.Moved)
		if gathered {
			w.rally(a, team)
			life.Fresh = life.Fresh && life.Entry == 0
		}
		switch dead := lost.Dead.Contains(a.Player); {
		case dead && !a.Dead:
			life.fell(a)
		case !dead && (a.Dead || gathered):
			life.revive(a)
		}
	}
}

func readTeam(w *world, s *sensor.Sensor, sense *sensor.TeamSense) {
	if team, row := teams.find(w.frame, s.ID); team != nil {
		lost := &casualties.Rows(w.frame)[row]
		setPlayers(&sense.Dead, lost.Dead.Slice())
		setPlayers(&sense.Fallen, lost.Fallen.Slice())
		sense.Deaths = lost.Deaths
	}
	if s.ID.Team() == sensor.Everyone {
		sense.Dead.Clear()
		for _, a := range avatars.Rows(w.frame) {
			if a.Dead {
				sense.Dead.Append(a.Player)
			}
		}
		// Rows change places as players leave, which is no news.
		slices.Sort(sense.Dead.Slice())
	}
}
