package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/orrery/orrery/internal/cheat"
	"github.com/orrery/orrery/internal/sharedtest"
)

var (
	botsKeys  = []string{"error", "migrations", "outcome", "rewards", "seconds"}
	trialKeys = []string{"audits", "direct_links", "error", "hash", "log", "migrations", "outcome", "refusals", "restarts", "rewards", "seconds"}
)

type report struct {
	Outcome, Error string
	Seconds        float64
	Rewards        map[string]map[string]int64
	Log            []string
}

// report waits for the process, whose output must be one JSON object with exactly these keys.
func (p *process) report(wantCode int, wantKeys []string) (r report) {
	p.t.Helper()
	if code := p.wait(); code != wantCode {
		p.t.Errorf("the exit code is %d, want %d", code, wantCode)
	}
	var fields map[string]any
	for _, into := range []any{&fields, &r} {
		if err := json.Unmarshal([]byte(p.stdout.String()), into); err != nil {
			p.t.Fatalf("the output is not one JSON object: %v", err)
		}
	}
	if keys := slices.Sorted(maps.Keys(fields)); !slices.Equal(keys, wantKeys) {
		p.t.Errorf("the keys are %q, want %q", keys, wantKeys)
	}
	for key, value := range fields {
		if value == nil {
			p.t.Errorf("%q is null", key)
		}
	}
	return r
}

func (r report) check(t *testing.T, outcome string, players int, rewards map[string]int64) {
	t.Helper()
	if r.Outcome != outcome || len(r.Rewards) != players {
		t.Errorf("the outcome is %q for %d players, want %q for %d", r.Outcome, len(r.Rewards), outcome, players)
	}
	for player, items := range r.Rewards {
		if !maps.Equal(items, rewards) {
			t.Errorf("player %s has %v, want %v", player, items, rewards)
		}
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestMissionsSurviveAKilledServer(t *testing.T) {
	if testing.Short() {
		t.Skip("the missions are played in real time")
	}
	t.Parallel()
	// These mostly wait, so they run together however few processors there are.
	var missions sync.WaitGroup
	defer missions.Wait()
	for _, m := range []mission{
		{"outside", "maggots", "websocket", "wave 1 cleared", map[string]int64{"scrap": 60, "chest_key": 1}},
		{"strike", "warden", "quic", "the trap springs", map[string]int64{"scrap": 25, "shard": 2, "crown": 1}},
	} {
		missions.Go(func() { t.Run(m.game+" over "+m.protocol, m.survive) })
	}
}

type mission struct {
	game, activity, protocol string
	firstPaid                string // printed by the wake that grants the first reward
	rewards                  map[string]int64
}

func (m mission) survive(t *testing.T) {
	game, data := t.TempDir(), t.TempDir()
	if err := os.CopyFS(game, os.DirFS(sharedtest.Path(t, "games", m.game))); err != nil {
		t.Fatal(err)
	}
	first, address := serve(t, game, anyPort, data)
	play := []string{"bots", "--server", "http://" + address, "--activity", m.activity, "--protocol", m.protocol, "--json", "--limit", "3m"}
	bots := launch(t, append(play, "--players", "3")...)
	first.await(&first.stderr, m.firstPaid)
	first.signal(os.Kill)

	write(t, filepath.Join(game, "missions", m.activity+".lua"), `function main() reward("novelty") end`)
	second, _ := serve(t, game, address, data)
	bots.report(0, botsKeys).check(t, "complete", 3, m.rewards)
	if log := second.stderr.String(); strings.Contains(log, m.firstPaid) || strings.Contains(log, "level=ERROR") {
		t.Error("the second server repeated a line, or logged an error")
	}

	// A mission that begins now is on the new script.
	launch(t, play...).report(0, botsKeys).check(t, "complete", 1, map[string]int64{"novelty": 1})
	if code := second.signal(syscall.SIGTERM); code != 0 {
		t.Errorf("a server that was asked to stop exited with %d", code)
	}
}

// endings are the scripts of a game whose activities are named for their outcomes.
var endings = map[string]struct {
	main, reason string
	code         int
}{
	"complete": {``, "", 0},
	"failed":   {`fail("the reactor blew")`, "the reactor blew", 1},
	"faulted":  {`team:wpie()`, `faulted.lua:1: team has no field or method "wpie" (did you mean "wipe"?)`, 1},
	"stuck":    {`objective("Wait") sleep(math.huge)`, `did not end in time, with the objective "Wait"`, 1},
}

func smallGame(t *testing.T) string {
	dir, manifest := t.TempDir(), "[bubbles.room]\nmap = 'room.tmx'\n"
	for name, ending := range endings {
		manifest += "[activities." + name + "]\nscript = '" + name + ".lua'\nstart = 'room'\nfireteam = 2\n"
		write(t, filepath.Join(dir, name+".lua"), `function main() reward("coin", 2) `+ending.main+` end`)
	}
	write(t, filepath.Join(dir, "orrery.toml"), manifest)
	write(t, filepath.Join(dir, "room.tmx"), `<map orientation="orthogonal" width="2" height="2" tilewidth="16" tileheight="16">
		<layer name="walls" width="2" height="2"><data encoding="csv">0,0,0,0</data></layer>
		<objectgroup><object id="1" name="spawn" x="8" y="8"/></objectgroup></map>`)
	return dir
}

func TestReportsAndExitCodes(t *testing.T) {
	t.Parallel()
	game := smallGame(t)
	_, address := serve(t, game, anyPort, t.TempDir())
	for outcome, ending := range endings {
		t.Run(outcome, func(t *testing.T) {
			limit := "1m"
			if outcome == "stuck" {
				limit = "5s"
			}
			flags := []string{"--activity", outcome, "--players", "2", "--json", "--limit", limit}
			for _, r := range []report{
				launch(t, append([]string{"trial", game}, flags...)...).report(ending.code, trialKeys),
				launch(t, append([]string{"bots", "--server", address}, flags...)...).report(ending.code, botsKeys),
			} {
				r.check(t, outcome, 2, map[string]int64{"coin": 2})
				if !strings.Contains(r.Error, ending.reason) || (r.Error == "") != (ending.reason == "") {
					t.Errorf("the error is %q, want %q", r.Error, ending.reason)
				}
			}
		})
	}
}

func TestATrialShowsACheat(t *testing.T) {
	t.Parallel()
	mission := t.TempDir()
	if err := os.CopyFS(mission, cheat.Mission()); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args []string
		code int
		want string
	}{
		{[]string{mission}, 0, "(kills), and was caught\n  player 1 was accused at "},
		{[]string{smallGame(t), "--activity", "complete"}, 1, "player 1 had no chance to cheat"},
	} {
		p := launch(t, append([]string{"trial", "--cheat", "kills"}, c.args...)...)
		if code := p.wait(); code != c.code || !strings.Contains(p.stdout.String(), c.want) {
			t.Errorf("%v: got exit code %d and\n%s", c.args, code, p.stdout.String())
		}
	}
}

func TestMistakesAreExplained(t *testing.T) {
	t.Parallel()
	game, data := smallGame(t), t.TempDir()
	_, address := serve(t, game, anyPort, data)
	gone, dead := serve(t, game, anyPort, t.TempDir())
	gone.signal(os.Kill)

	for _, c := range []struct{ name, command, want string }{
		{"dead server", "bots --server DEAD --activity complete --limit 2s", "signing in at http://DEAD: "},
		{"serve no folder", "serve nowhere --listen " + anyPort, "a game is a folder that holds orrery.toml: open nowhere"},
		{"trial no folder", "trial nowhere", "a game is a folder that holds orrery.toml: open nowhere"},
		{"not a game", "trial .", "orrery.toml"},
		{"port in use", "serve GAME --listen LIVE", "listening on LIVE: "},
		{"data in use", "serve GAME --data DATA --listen " + anyPort, "data folder DATA: another process is using it"},
		{"data is a file", "serve GAME --data GAME/orrery.toml --listen " + anyPort, "data folder GAME/orrery.toml: "},
		{"trial unknown activity", "trial GAME --activity compleet", `no activity "compleet" (did you mean "complete"?)`},
		{"bots unknown activity", "bots --server LIVE --activity compleet", `no activity "compleet" (did you mean "complete"?)`},
		{"trial too many", "trial GAME --activity complete --players 3", `"complete" takes from 1 to 2 players`},
		{"bots too many", "bots --server LIVE --activity complete --players 3", `"complete" takes`},
		{"not a URL", "bots --server ftp://LIVE --activity complete", "is not a URL"},
		{"unknown faults", "trial GAME --faults some", "some"},
		{"unknown cheat", "trial GAME --cheat aimbot", `no cheat "aimbot": choose from damage, `},
		{"a cheat in a crowd", "trial GAME --cheat damage --fireteams 2", "not for a crowd"},
		{"unknown flag", "trial GAME --sede 1", "see orrery trial --help"},
		{"as JSON", "trial GAME --activity compleet --json", `no activity "compleet"`},
		{"unknown flag as JSON", "trial GAME --sede 1 --json", "see orrery trial --help"},
		{"not as JSON", "map nowhere.tmx --json=false", "nowhere.tmx"},
	} {
		t.Run(c.name, func(t *testing.T) {
			fill := strings.NewReplacer("GAME", game, "DATA", data, "LIVE", address, "DEAD", dead).Replace
			args := strings.Fields(c.command)
			for i := range args {
				args[i] = fill(args[i])
			}
			p := launch(t, args...)
			if code := p.wait(); code != 1 || !strings.Contains(p.stderr.String(), fill(c.want)) {
				t.Errorf("want exit code 1, and the error %q", fill(c.want))
			}
			var printed map[string]string
			if !slices.Contains(args, "--json") {
				if p.stdout.String() != "" {
					t.Error("want no output")
				}
			} else if json.Unmarshal([]byte(p.stdout.String()), &printed) != nil || len(printed) != 1 || printed["error"]+"\n" != p.stderr.String() {
				t.Error("want the same error as the only output, in JSON")
			}
		})
	}
}
