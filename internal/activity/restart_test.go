package activity_test

import (
	"slices"
	"testing"
	"time"
)

func TestAWeekOldBubbleHasAJournalAsShortAsANewOne(t *testing.T) {
	h := beginBubble(t, `local squad = bubble():squad("hall")
		function main(rounds)
			print(rounds)
			for _ = 1, 3 do squad:place() reward("scrap") sleep(200) end
			restart((rounds or 0) + 1)
		end`)
	h.elect(1)
	const round = 10 * time.Minute
	h.pass(round + round/2)
	records, bytes := len(h.journal), len(slices.Concat(h.journal...))

	h.pass(7 * 24 * time.Hour)
	// Only the digits of its counters have grown.
	if got := len(slices.Concat(h.journal...)); len(h.journal) > records+2 || got > bytes+bytes/4 {
		t.Errorf("the journal has gone from %d records and %d bytes to %d and %d", records, bytes, len(h.journal), got)
	}
	if log := h.state().Log; !slices.Equal(log, []string{"1009"}) {
		t.Errorf("its replay prints %q", log)
	}
}
