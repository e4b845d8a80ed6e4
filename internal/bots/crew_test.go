package bots_test

import (
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/bots"
	"github.com/orrery/orrery/internal/skirmish"
)

func TestACrewWithNoLinkSaysSo(t *testing.T) {
	crew, now := bots.NewCrew("vault", 2), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	crew.Steer(now, 0, client.NewStation(client.Config{Game: skirmish.Game, Seed: 1}))
	report, err := crew.Report(now.Add(time.Minute))
	const want = "the activity did not begin in time (the first bot is connecting)"
	if err != nil || crew.Done() || report.Outcome != bots.Stuck || report.Error != want || report.Seconds != 0 {
		t.Errorf("got %+v and error %v, want stuck with %q", report, err, want)
	}
}
