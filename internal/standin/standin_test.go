package standin_test

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/sharedtest"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/trial"
)

var allFaults = trial.Faults{Host: true, Server: true, Network: true}

func options(t *testing.T, folder fs.FS) trial.Options {
	t.Helper()
	game, err := content.Load(folder)
	if err != nil {
		t.Fatal(err)
	}
	return trial.Options{Game: skirmish.Game, Content: game, Seed: 1, Limit: 10 * time.Minute}
}

func play(t *testing.T, o trial.Options, want map[string]int64) trial.Report {
	t.Helper()
	report, err := trial.Run(t.Context(), o)
	if err != nil || report.Outcome != client.Complete || len(report.Rewards) == 0 {
		t.Fatalf("seed %d: %v, %+v", o.Seed, err, report)
	}
	for player, got := range report.Rewards {
		if !maps.Equal(got, want) {
			t.Errorf("seed %d: player %s has %v, want %v", o.Seed, player, got, want)
		}
	}
	return report
}

func TestEveryKindUnderFaults(t *testing.T) {
	log := []string{"at the floor\t0.4\t2", "while dead\t0.4\t0\t0", "drilled\ttrue\t5\thot\ttrue\ttrue\ttrue"}
	o := options(t, os.DirFS("testdata/vault"))
	o.Faults = allFaults
	for seed := range 6 {
		o.Seed, o.Players = uint64(seed), seed%3+1
		if report := play(t, o, map[string]int64{"badge": 1, "gold": 3}); !slices.Equal(report.Log, log) {
			t.Errorf("seed %d printed %q, want %q", seed, report.Log, log)
		}
	}
}

func TestSweep(t *testing.T) {
	o := options(t, os.DirFS("testdata/vault"))
	o.Activity, o.Players = "heist", 2
	report, err := trial.Sweep(t.Context(), o, func(int, int) {})
	if err != nil || !report.Passed() || report.Sweep.Runs == 0 {
		t.Fatalf("%v, %+v", err, report)
	}
}

var strikeRewards = map[string]int64{"scrap": 25, "shard": 2, "crown": 1}

// overlay is a folder with some files replaced or added.
type overlay struct{ over, under fs.FS }

func (o overlay) Open(name string) (fs.File, error) {
	if file, err := o.over.Open(name); err == nil && name != "." {
		return file, nil
	}
	return o.under.Open(name)
}

func TestStrikeWithoutItsMap(t *testing.T) {
	folder := os.DirFS(sharedtest.Path(t, "games", "strike"))
	mapped := options(t, folder).Content
	points := map[string][2]float64{}
	for _, place := range mapped.Bubbles["keep"].Level.Places {
		points[place.Name] = [2]float64{place.Centre.X.Float(), place.Centre.Y.Float()}
	}
	places, err := json.Marshal(points)
	if err != nil {
		t.Fatal(err)
	}
	o := options(t, overlay{fstest.MapFS{
		"places.json": {Data: places},
		"orrery.toml": {Data: []byte("bubbles.keep.places = 'places.json'\nactivities.warden.script = '" + mapped.Activities["warden"].Script + "'")},
	}, folder})
	o.Faults = allFaults
	for o.Seed = range 3 {
		if report := play(t, o, strikeRewards); report.Migrations == 0 {
			t.Errorf("seed %d had no migration", o.Seed)
		}
	}
}

func TestGameWithNoBot(t *testing.T) {
	o := options(t, os.DirFS(sharedtest.Path(t, "games", "strike")))
	o.Game.NewBot = nil
	play(t, o, strikeRewards)
}
