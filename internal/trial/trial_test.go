package trial

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"go.uber.org/goleak"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/bots"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/sharedtest"
	"github.com/orrery/orrery/internal/skirmish"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var allFaults = Faults{Host: true, Server: true, Network: true}

// A sharedGame is a whole game, and how it must always end.
type sharedGame struct {
	name    string
	rewards map[string]int64
	log     []string
}

var sharedGames = []sharedGame{
	{"outside", map[string]int64{"scrap": 60, "chest_key": 1}, []string{"wave 1 cleared", "wave 2 cleared", "wave 3 cleared"}},
	{"strike", map[string]int64{"scrap": 25, "shard": 2, "crown": 1}, []string{"the trap springs"}},
}

func (g sharedGame) options(t *testing.T) Options {
	t.Helper()
	game, err := content.LoadDir(sharedtest.Path(t, "games", g.name))
	if err != nil {
		t.Fatal(err)
	}
	return Options{Game: skirmish.Game, Content: game, Limit: 20 * time.Minute}
}

func (g sharedGame) check(t *testing.T, run string, players int, report Report) {
	t.Helper()
	rewards := map[string]map[string]int64{}
	for n := range players {
		rewards[strconv.Itoa(n+1)] = g.rewards
	}
	if report.Outcome != client.Complete || !reflect.DeepEqual(report.Rewards, rewards) || !slices.Equal(report.Log, g.log) || len(report.Refusals) > 0 {
		t.Errorf("%s: %+v", run, report)
	}
}

// scripted returns a game of one room, with the places "spawn" and "camp".
func scripted(t *testing.T, script string) Options {
	t.Helper()
	game, err := content.Load(fstest.MapFS{
		"orrery.toml": {Data: []byte(`name = "test"
			bubbles.room.map = "room.tmx"
			activities.test = { script = "test.lua", start = "room", fireteam = 2 }`)},
		"room.tmx": {Data: []byte(`<map orientation="orthogonal" width="10" height="2" tilewidth="1" tileheight="1">
			<layer name="walls" width="10" height="2"><data encoding="csv">` + strings.Repeat("0,", 19) + `0</data></layer>
			<objectgroup><object id="1" name="spawn" x="1" y="1"/><object id="2" name="camp" x="8" y="1"/></objectgroup></map>`)},
		"test.lua": {Data: []byte(script)},
	})
	if err != nil {
		t.Fatal(err)
	}
	return Options{Game: skirmish.Game, Content: game, Limit: time.Minute}
}

func play(t *testing.T, o Options) Report {
	t.Helper()
	report, err := Run(t.Context(), o)
	if err != nil {
		t.Fatalf("seed %d: %v", o.Seed, err)
	}
	return report
}

func TestSharedGamesCompleteUnderAllFaults(t *testing.T) {
	for _, g := range sharedGames {
		t.Run(g.name, func(t *testing.T) {
			t.Parallel()
			o := g.options(t)
			for seed := range seeds {
				o.Faults, o.Seed, o.Players = allFaults, uint64(seed), 1+seed%3
				name, report := fmt.Sprintf("--seed %d --players %d", o.Seed, o.Players), play(t, o)
				g.check(t, name, o.Players, report)
				if report.Migrations == 0 || report.Restarts == 0 {
					t.Errorf("%s had %d migrations and %d restarts", name, report.Migrations, report.Restarts)
				}
			}
		})
	}
}

func TestEachFaultComesOnlyWhenAskedFor(t *testing.T) {
	o := sharedGames[0].options(t)
	hashes := map[string]bool{}
	for _, name := range []string{"none", "host", "server", "network"} {
		var err error
		if o.Faults, err = ParseFaults(name); err != nil {
			t.Fatal(err)
		}
		report := play(t, o)
		sharedGames[0].check(t, name, 3, report)
		if (report.Restarts > 0) != (name == "server") || name != "network" && (report.Migrations > 0) != (name == "host") || hashes[report.Hash] {
			t.Errorf("%s: %+v", name, report)
		}
		hashes[report.Hash] = true
	}
	if _, err := ParseFaults("host,disk"); err == nil || !strings.Contains(err.Error(), `"disk"`) {
		t.Errorf("an unknown fault gave %v", err)
	}
}

func TestLinksAreAsAskedFor(t *testing.T) {
	t.Parallel()
	o, opened := town(t, nil), map[string]int{}
	for _, name := range []string{"relay", "mixed", "direct"} {
		var err error
		if o.Links, err = ParseLinks(name); err != nil {
			t.Fatal(err)
		}
		report := playCrowd(t, o, Crowd{Fireteams: 8, For: MinFor, FPS: 10})
		if opened[name] = report.DirectLinks; report.Outcome != client.Complete {
			t.Errorf("%s: %+v", name, report)
		}
	}
	if opened["relay"] != 0 || opened["mixed"] == 0 || opened["mixed"] >= opened["direct"] {
		t.Errorf("the links that opened were %v", opened)
	}
	if _, err := ParseLinks("turn"); err == nil || !strings.Contains(err.Error(), `"turn"`) {
		t.Errorf("an unknown kind of link gave %v", err)
	}
}

func TestASeedRepeatsItsRun(t *testing.T) {
	o := sharedGames[1].options(t)
	o.Faults, o.Seed = allFaults, 7
	first, again := play(t, o), play(t, o)
	if !reflect.DeepEqual(first, again) {
		t.Errorf("one seed gave\n%+v\nand then\n%+v", first, again)
	}
	if o.Seed++; play(t, o).Hash == first.Hash {
		t.Errorf("two seeds gave the hash %s", first.Hash)
	}
}

func TestOutcomes(t *testing.T) {
	for name, c := range map[string]struct {
		script  string
		outcome client.Outcome
		errors  []string
		scrap   int64
	}{
		"failed":         {"function main()\nreward('scrap', 2) sleep(6)\nfail('too slow')\nend", client.Failed, []string{"too slow"}, 2},
		"faulted":        {"function main()\nreward('scrap', 2) sleep(6)\nerror('oops')\nend", client.Faulted, []string{"test.lua:3: oops", "in function 'main'"}, 2},
		"faulted at top": {"\nbubble('room'):door('cmap')", client.Faulted, []string{"test.lua:2:", `"camp"`}, 0},
		"not Lua":        {"function main(\n\n!", client.Faulted, []string{"test.lua:3:"}, 0},
		"stuck":          {"function main()\nobjective('Wait')\nwait(function() return false end)\nend", bots.Stuck, []string{`"Wait"`, "test.lua:3: waiting here"}, 0},
	} {
		for _, faults := range []Faults{{}, allFaults} {
			o := scripted(t, c.script)
			o.Faults = faults
			report := play(t, o)
			missing := slices.ContainsFunc(c.errors, func(text string) bool { return !strings.Contains(report.Error, text) })
			if report.Outcome != c.outcome || missing || report.Rewards["1"]["scrap"] != c.scrap || report.Rewards["2"]["scrap"] != c.scrap {
				t.Errorf("%s, with faults %+v: %+v", name, faults, report)
			}
		}
	}
}

func TestATrialThatCannotBePlayed(t *testing.T) {
	for want, change := range map[string]func(*Options){
		`no activity "tset" (did you mean "test"?)`: func(o *Options) { o.Activity = "tset" },
		"from 1 to 2 players, not 3":                func(o *Options) { o.Players = 3 },
	} {
		o := scripted(t, "function main() end")
		change(&o)
		if _, err := Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, scripted(t, "function main() end")); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled trial gave %v", err)
	}
}
