package scenario_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/mail"
)

// metronome fails unless it is woken on every one of its beats.
const metronome = `function main()
	for beat = 1, 50 do
		sleep(0.1)
		if math.abs(now() - beat / 10) > 0.01 then fail("beat " .. beat .. " came at " .. now()) end
	end
end`

func TestARunawayScriptEndsOnlyItsOwnActivity(t *testing.T) {
	const neighbours = 10
	for name, c := range map[string]struct{ line, cause string }{
		"endless loop":   {`while true do end`, "instructions"},
		"protected loop": {`while true do pcall(function() while true do end end) end`, "instructions"},
		"growing table":  {`local t = {} while true do for i = 1, 100 do t[#t + 1] = string.rep("x", 50000) .. #t end sleep(0.1) end`, "memory"},
		"doubling":       {`local s = "x" while true do s = s .. s end`, "memory"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, 0)
			s.folder.addMap("yard", "### #s# ###", nil)
			s.folder.addScript("metronome", metronome, 1)
			s.folder.addScript("runaway", "local function spin()\n"+c.line+"\nend\nfunction main()\nreward('scrap') sleep(1)\nspin()\nend", 1)
			faults := 0
			s.watch = func(_, _ actor.ID, message any) {
				if line, ok := message.(mail.Log); ok && line.Fault {
					faults++
				}
			}
			for n := 2; n < 2+neighbours; n++ {
				s.steps(fmt.Sprintf("%d launches \n %[1]d plays metronome now", n))
			}
			s.steps("wait 1s \n 1 launches \n 1 plays runaway")
			runaway := s.mission
			s.steps("until 1 outcome = faulted and 2 outcome = none \n wait 5s")
			for _, p := range s.players[1:] {
				if f := p.Station.Status().Fireteam; f.Outcome != client.Complete {
					t.Errorf("%s's mission is %q: %s", p.Name, f.Outcome, f.Error)
				}
			}
			fault := s.player("1").Station.Status().Fireteam.Error
			message, traceback, _ := strings.Cut(fault, "\n")
			if !strings.HasPrefix(message, "runaway.lua:2:") || !strings.Contains(message, c.cause) || !strings.Contains(traceback, "runaway.lua:6") {
				t.Errorf("the fault lacks its file, line, cause or traceback:\n%s", fault)
			}

			records := len(s.Disk.Journal(runaway))
			for range 3 {
				s.steps("crash \n restart \n wait 5s \n until 1 outcome = faulted and 1 inventory = 1 scrap and 1 link = online within 0s")
				if stats := s.Node.Stats(); stats.Faults > 0 {
					t.Errorf("%d actors failed after a restart", stats.Faults)
				}
			}
			state, err := activity.Replay(s.Games, s.Disk.Journal(runaway))
			s.check(err)
			if grown := len(s.Disk.Journal(runaway)) - records; faults != 1 || grown > 0 || state.Error != fault {
				t.Errorf("%d faults were logged, the journal grew by %d, and the error is now %q", faults, grown, state.Error)
			}
			s.steps("1 plays metronome \n until 1 outcome = complete")
		})
	}
}
