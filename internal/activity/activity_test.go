package activity_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

func TestAtMostTenWakesASecond(t *testing.T) {
	h := begin(t, `local plate = bubble("keep"):zone("plate")
		function main() while true do print(plate.entries) sleep(0) end end`)
	h.elect(1)
	h.pass(time.Second)
	h.sent = nil
	for i := 1; i <= 300; i++ {
		h.deliver(h.draft(fmt.Sprintf("zone@plate entries=%d", i)))
		if h.pass(10 * time.Millisecond); i%37 == 0 {
			h.restart()
		}
	}
	var wakes []time.Duration
	var last string
	for _, s := range h.sent {
		if m, ok := s.Message.(mail.Log); ok {
			wakes, last = append(wakes, s.at), m.Line
		}
	}
	for i := 1; i < len(wakes); i++ {
		if wakes[i]-wakes[i-1] < activity.WakeEvery {
			t.Fatalf("the script woke at %v and again at %v", wakes[i-1], wakes[i])
		}
	}
	if len(wakes) != 30 || last != "300" {
		t.Errorf("in 3 s the script woke %d times and last saw report %s; want 30 and 300", len(wakes), last)
	}
}

func TestLongWaitsAreFree(t *testing.T) {
	for _, body := range []string{"sleep(math.huge)", "sleep(1e300)", "sleep(9223372036.854)", "wait(function() return false end, 1e18)"} {
		h := begin(t, "function main() "+body+" end")
		before := len(h.journal)
		if h.pass(time.Minute); len(h.journal) != before {
			t.Errorf("%s journalled %d records in a minute", body, len(h.journal)-before)
		}
	}
}

func TestListsFromTheHostCountAsMemory(t *testing.T) {
	// Each hoard grows slowly enough that the instruction budget is not what ends it.
	for _, list := range []string{"team:list()", "rack:slots()", "rack.label"} {
		h := begin(t, `local slots = {}
			for i = 1, 1000 do slots[i] = i end
			local rack = bubble("keep"):rack({slots = slots, label = ("x"):rep(4000)})
			function main()
			  local hoard = {}
			  for i = 1, 150000 do
			    hoard[i] = `+list+`
			    if i % 500 == 0 then sleep(0) end
			  end
			end
			-- file: game.schema
			sensor rack { auth { option slots: [1000]int(0..1000), option label: text(4000) } }`)
		h.pass(time.Minute)
		if got := h.transcript(); !strings.Contains(got, "outcome: faulted mission.lua:7: not enough memory") {
			t.Errorf("hoarding %s gave:\n%s", list, got)
		}
	}
}

func TestLongLogsAndCuesAreCut(t *testing.T) {
	h := begin(t, `function main() for i = 1, 300 do print(i) dialogue(i) end end`)
	if log := h.state().Log; len(log) != activity.MaxLogLines+1 || !strings.Contains(log[activity.MaxLogLines], "the rest are dropped") {
		t.Errorf("the log has %d lines, ending %q", len(log), log[len(log)-1])
	}
	i := slices.IndexFunc(h.sent, func(s sent) bool { return s.To == mail.Session("Ada") })
	if cues := h.sent[i].Message.(*wire.Briefing).Cues; len(cues) != wire.MaxCues || cues[wire.MaxCues-1].Text != "300" {
		t.Errorf("the cues are %v, want the last %d", cues, wire.MaxCues)
	}
}

func TestTheLargestWakeIsReplayedAndPaid(t *testing.T) {
	h := begin(t, fmt.Sprintf(`local b = bubble("keep")
		for i = 1, %d do b:squad("hall"):place() end
		function main() sleep(1) for i = 1, %d do reward("coin") end end`, activity.MaxSensors, activity.MaxEffects/2))
	h.deaf = true
	h.elect(1)
	h.pass(time.Second)
	h.deaf, h.sent = false, nil
	h.restart()
	h.pass(time.Second)
	coins := 0
	for _, s := range h.sent {
		switch m := s.Message.(type) {
		case mail.Effects:
			coins += len(m.Effects)
		case *wire.Auth:
			if _, err := wire.Decode(wire.Encode(m).Data); err != nil || len(m.Sensors) != activity.MaxSensors+1 {
				t.Errorf("the host is sent %d sensors, error %v", len(m.Sensors), err)
			}
		}
	}
	if outcome := h.state().Outcome; coins != activity.MaxEffects || outcome != wire.Complete {
		t.Errorf("%d coins were paid, and the outcome is %q", coins, outcome)
	}
}

func TestDamagedJournalsAreRefused(t *testing.T) {
	h := begin(t, `function main() reward("coin") end`)
	for i, record := range h.journal {
		for _, damaged := range [][]byte{nil, {0xff}, record[:len(record)/2]} {
			journal := slices.Clone(h.journal)
			journal[i] = damaged
			if _, err := activity.Replay(h.games, journal); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("record %d ", i+1)) {
				t.Errorf("with record %d as %x, the error is %v", i+1, damaged, err)
			}
		}
	}
}

// busyScript depends on everything that a journal has to bring back.
const busyScript = `local b = bubble("keep")
local squad, door, lever, plate = b:squad("hall", {count = 3}), b:door("gate"), b:switch("lever"), b:zone("plate")
local vitals = b:health(squad)
for _, event in ipairs({"join", "leave", "death", "host"}) do
  on(event, function(p) print(event, p, now()) sleep(0.25) reward(event, 1, {key = event, to = p}) end)
end
function main()
  task(function() while true do sleep(math.random()) dialogue(math.random(100) .. tostring({})) end end)
  task(function()
    while true do
      wait(function() return lever.on end)
      if door.is_open then door:close() else door:open() end
      reward("pull", math.random(9), {to = plate:list()})
      lever:reset()
    end
  end)
  for wave = 1, 8 do
    squad:place()
    vitals:floor(math.random())
    objective("Wave " .. wave, squad, {seconds = 2, progress = function() return vitals.fraction end})
    if wait(function() return squad.alive == 0 end, 2) then reward("scrap", wave) else team:wipe() end
    print(wave, team.alive, team.size, b.host, vitals.fraction)
    team:respawn(plate)
  end
end`

var busyMoves = []func(h *harness, n int){
	func(h *harness, n int) { h.deliver(h.draft(fmt.Sprintf("squad@hall alive=%d", n%3))) },
	func(h *harness, n int) { h.deliver(h.draft(fmt.Sprintf("health fraction=0.%d", n))) },
	func(h *harness, n int) { h.deliver(h.draft(fmt.Sprintf("squad@hall alive=0 #generation=%d", n))) },
	func(h *harness, n int) {
		h.deliver(h.draft(fmt.Sprintf("switch@lever on=true used_by=%d", n), fmt.Sprintf("zone@plate players=1 list=%d", n)))
	},
	func(h *harness, n int) { h.deliver(h.draft(fmt.Sprintf("team dead=%d fallen=%[1]d deaths=%[1]d", n))) },
	func(h *harness, n int) { h.roster(slices.Compact([]schema.Player{1, schema.Player(n)})...) },
	func(h *harness, n int) { h.elect(schema.Player(n)) },
	func(h *harness, n int) { h.pass(time.Duration(n) * 370 * time.Millisecond) },
}

func TestRestartsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		steady, shaken := begin(t, busyScript), begin(t, busyScript)
		both := func(do func(*harness)) { do(steady); do(shaken) }
		both(func(h *harness) { h.elect(1); h.pass(activity.WakeEvery) })
		for range rapid.IntRange(1, 16).Draw(t, "moves") {
			if rapid.Bool().Draw(t, "restart") {
				held := maps.Clone(shaken.sensors)
				shaken.restart()
				// The harness drafts reports from what it holds, so both must hold the same.
				shaken.sensors = held
			}
			move, n := rapid.IntRange(0, len(busyMoves)-1).Draw(t, "move"), rapid.IntRange(1, 5).Draw(t, "n")
			rest := activity.WakeEvery + time.Duration(rapid.IntRange(0, 150).Draw(t, "rest"))*time.Millisecond
			both(func(h *harness) { h.sent = nil; busyMoves[move](h, n); h.pass(rest) })
			// A restart says again that a player who has left is owed nothing, which is harmless.
			both(func(h *harness) {
				h.sent = slices.DeleteFunc(h.sent, func(s sent) bool { return s.Message == mail.Settled{} })
			})
			if want, got := steady.transcript(), shaken.transcript(); got != want {
				t.Fatalf("after restarts the activity sent:\n%s\nand without:\n%s", got, want)
			}
		}
		if !reflect.DeepEqual(steady.journal, shaken.journal) {
			t.Fatalf("the journals differ")
		}
		if state := shaken.state(); state.Outcome == wire.Faulted {
			t.Fatalf("%s", state.Error)
		}
	})
}

func TestALostBriefingIsRepeated(t *testing.T) {
	h := begin(t, `function main() objective("Wait") sleep(100) end`)
	h.pass(20 * time.Second)
	h.sent = nil
	for range 2 {
		h.send(h.owner, h.mission)
	}
	if got, want := h.transcript(), "20.00 show Ada: \"Wait\"\n20.00 show Bo: \"Wait\"\n"; got != want {
		t.Errorf("the activity sent:\n%swant:\n%s", got, want)
	}
}
