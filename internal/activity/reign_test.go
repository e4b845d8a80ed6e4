package activity_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

func TestWhatANewHostFindsIsJudgedAndChangesNothing(t *testing.T) {
	h := begin(t, prelude+`local health = b:health(squad)
function main() squad:place() wait(function() return squad.alive ~= 1 end) end`)
	h.elect(1)
	h.pass(activity.WakeEvery)
	h.deliver(h.draft("zone@plate players=1 entries=5", "switch@lever on=true used_by=1"))
	h.pass(activity.WakeEvery)

	find := func(lines ...string) {
		report := h.draft(lines...)
		report.Found, report.Senses = report.Senses, nil
		h.deliver(report)
		h.deliver(report)
		h.pass(activity.WakeEvery)
	}
	h.elect(2)
	h.pass(activity.WakeEvery)
	find("zone@plate players=0 entries=6", "health fraction=0.995")
	h.elect(1)
	h.pass(activity.WakeEvery)
	find("zone@plate entries=4", "health fraction=0.98", "squad@hall alive=2", "switch@lever on=false used_by=1")
	find("squad@hall alive=3") // too late to be about reconciling
	h.restart()

	state := h.state()
	var got []string
	for _, reign := range state.Reigns {
		line := fmt.Sprintf("%d by %d:", reign.Number, reign.Host)
		for _, d := range reign.Disagreements {
			line += fmt.Sprintf(" %s.%s", d.Kind.Name, d.Field.Name)
		}
		got = append(got, line)
	}
	want := []string{"1 by 1:", "2 by 2:", "3 by 1: zone.entries health.fraction squad.alive switch.on"}
	if !slices.Equal(got, want) || state.Outcome != wire.Running {
		t.Errorf("the reigns are %q, and the outcome %q", got, state.Outcome)
	}
}

func TestOnlyTheLastPlayersToLeaveAreRemembered(t *testing.T) {
	h := begin(t, prelude+`function main() wait(function() return switch.on end) end`)
	h.elect(1)
	for p := range schema.Player(activity.MaxDeparted + 2) {
		h.roster(1, 10+p)
		h.pass(activity.WakeEvery)
	}
	for _, p := range []int{10, 11} {
		h.deliver(h.draft(fmt.Sprint("switch@lever on=true used_by=", p)))
		if h.pass(activity.WakeEvery); (h.state().Outcome == wire.Running) != (p == 10) {
			t.Errorf("after a report that names player %d, the outcome is %q", p, h.state().Outcome)
		}
	}
}
