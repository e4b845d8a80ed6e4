package scenario_test

import (
	"testing"

	"github.com/orrery/orrery/client"
)

// This looks after every call of the clock, and so as soon as any game could.
func TestTheSurvivorOfTwoHearsOnceThatItHosts(t *testing.T) {
	for seed := range uint64(seeds) {
		s := newScene(t, seed)
		s.folder.addMap("yard", "### #s# ###", nil)
		s.folder.addScript("mission", `local yard = bubble("yard")
			on("host", function(player) print(player.name .. " is " .. yard.host.name) end)
			function main() wait(function() return false end) end`, 2)
		s.steps("start mission with 2 \n wait 0s..5s")
		s.player("1").Kill(seed%2 == 0)

		survivor, changes := s.player("2").Station, 0
		s.Clock.RunUntil(patience, func() bool {
			for _, event := range survivor.Events() {
				changes++
				if host, log := survivor.Status().Host, s.ask("log"); event != (client.HostChanged{Host: 2}) || host != 2 || log != "P1 is P1, P2 is P2" {
					t.Errorf("seed %d: at %#v the station's host is %d, and the script has printed %q", seed, event, host, log)
				}
			}
			return false
		})
		s.check(s.Err())
		if changes != 1 {
			t.Errorf("seed %d: the survivor had %d events", seed, changes)
		}
	}
}
