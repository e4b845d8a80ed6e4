package trial

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/bots"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/skirmish/demo"
	"github.com/orrery/orrery/internal/wire"
)

// The town is two public bubbles and a private one, in a row, each so small that a crowd fills it.
const (
	townFile = `name = "town"
		bubbles.gate = { map = "room.tmx", public = true, script = "gate.lua", players = 3, overflow = 2, ai = 2, exits = { east = "square" } }
		bubbles.square = { map = "room.tmx", public = true, players = 3, overflow = 2, exits = { west = "gate", east = "cellar" } }
		bubbles.cellar = { map = "room.tmx", exits = { west = "square" } }
		activities.story = { script = "story.lua", start = "gate", fireteam = 2 }
		activities.patrol = { script = "patrol.lua", start = "square", fireteam = 1 }
		units.grunt = { health = 50, damage = 1 }`

	gateScript = `local rats = bubble():squad("camp", { count = 4 })
		function main()
			rats:place() sleep(now() < 60 and 4 or 600)
			reward("chest", 1, { once = true }) reward("dust", 1, { every = 6 })
			restart()
		end`

	storyScript = `local camp = bubble("cellar"):zone("camp")
		function main()
			reward("key", 2)
			objective("Go down", camp) wait(function() return camp.players > 0 end)
			spend("key", 3, camp:list()[1]) reward("crown", 1) sleep(2)
		end`

	patrolScript = `local camp = bubble("gate"):zone("camp")
		function main()
			objective("Look round", camp) wait(function() return camp.players > 0 end)
			reward("scrap", 5) sleep(2)
		end`
)

// town returns a small destination, with any of its scripts replaced.
func town(t *testing.T, scripts map[string]string) Options {
	t.Helper()
	files := fstest.MapFS{
		"orrery.toml": {Data: []byte(townFile)},
		"room.tmx": {Data: []byte(`<map orientation="orthogonal" width="30" height="4" tilewidth="1" tileheight="1">
			<layer name="walls" width="30" height="4"><data encoding="csv">` + strings.Repeat("0,", 119) + `0</data></layer>
			<objectgroup><object id="1" name="spawn" x="10" y="2"/><object id="2" name="camp" x="16" y="0" width="4" height="4"/>
			<object id="3" name="west" x="0" y="0" width="1" height="4"/><object id="4" name="east" x="29" y="0" width="1" height="4"/></objectgroup></map>`)},
		"gate.lua":   {Data: []byte(gateScript)},
		"story.lua":  {Data: []byte(storyScript)},
		"patrol.lua": {Data: []byte(patrolScript)},
	}
	for name, script := range scripts {
		files[name] = &fstest.MapFile{Data: []byte(script)}
	}
	game, err := content.Load(files)
	if err != nil {
		t.Fatal(err)
	}
	return Options{Game: skirmish.Game, Content: game, Seed: 1}
}

func playCrowd(t *testing.T, o Options, size Crowd) CrowdReport {
	t.Helper()
	report, err := RunCrowd(t.Context(), o, size)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestACrowdKeepsEveryPromiseUnderAllFaults(t *testing.T) {
	t.Parallel()
	o, size := town(t, nil), Crowd{Fireteams: 8, For: time.Minute, FPS: 10}
	o.Faults = allFaults
	for seed := range crowdSeeds {
		o.Seed = uint64(seed)
		r := playCrowd(t, o, size)
		counts := []int{r.Activities["story"].Complete, r.Activities["patrol"].Complete, r.Joins, r.Crossings, r.Rewards, r.Kills, r.Restarts, r.DirectLinks}
		if r.Outcome != client.Complete || slices.Contains(counts, 0) || r.MostSeats < 3 || r.MostAI != 2 || len(r.Refusals) > 0 {
			t.Errorf("%+v, with counts %v", r, counts)
		}
		if seed == 0 && !reflect.DeepEqual(r, playCrowd(t, o, size)) {
			t.Error("a seed did not repeat its run")
		}
	}
}

// TestTheLongTrial takes most of an hour for each seed.
func TestTheLongTrial(t *testing.T) {
	if os.Getenv("ORRERY_LONG_TRIAL") == "" {
		t.Skip("set ORRERY_LONG_TRIAL=1 and -timeout 0 to have 300 bots roam the demo for an hour, on three seeds")
	}
	game, err := content.Load(demo.Folder())
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(3) {
		o := Options{Game: skirmish.Game, Content: game, Players: 3, Faults: allFaults, Seed: seed + 1, Limit: 30 * time.Minute}
		report := playCrowd(t, o, Crowd{Fireteams: 100, For: time.Hour})
		if t.Logf("%+v", report); report.Outcome != client.Complete {
			t.Fail()
		}
	}
}

// once calls act on the first message of a type that it accepts.
func once[M any](c *crowd, act func(from, to actor.ID, m M) bool) {
	next, done := c.observe, false
	c.observe = func(from, to actor.ID, message any) {
		next(from, to, message)
		if m, ok := message.(M); ok && !done {
			done = act(from, to, m)
		}
	}
}

// lose drops every message of a type that it accepts.
func lose[M any](c *crowd, accept func(to actor.ID, m M) bool) {
	c.drop = func(_, to actor.ID, message any) bool {
		m, ok := message.(M)
		return ok && accept(to, m)
	}
}

// relaunch starts everyone's game again, with a change.
func relaunch(c *crowd, change func(*client.Config)) {
	for _, p := range c.Rig.Players {
		watch := p.Configure
		p.Configure = func(config *client.Config) {
			watch(config)
			change(config)
		}
		p.Kill(false)
		p.Launch()
	}
}

// sabotage is a way to break each promise, by what the trial must then say.
var sabotage = map[string]func(*crowd){
	"as the host of reign": func(c *crowd) {
		once(c, func(from, to actor.ID, m mail.Hosting) bool {
			m.Host += 100
			c.Node.Send(from, to, m)
			return true
		})
	},
	"been apart from member": func(c *crowd) {
		// The fireteam is moved, and one member hears nothing of it.
		var deaf actor.ID
		once(c, func(_, to actor.ID, m mail.FromStation) bool {
			s := &c.statuses[1]
			ready := m.Player == 2 && has(s.Players, 1) && has(s.Players, 2)
			if ready {
				deaf = m.Link.Session
				c.Node.Send(to, mail.Fireteam(s.Fireteam.Code), mail.Move{Needed: true})
			}
			return ready
		})
		lose(c, func(to actor.ID, _ *wire.Fireteam) bool { return to == deaf })
		relaunch(c, func(config *client.Config) { config.Bot = nil }) // so that nobody walks on
	},
	"had no place in any bubble": func(c *crowd) {
		lose(c, func(_ actor.ID, m mail.Booking) bool { return len(m.Seats) > 0 })
	},
	"has seated the stranger 99": func(c *crowd) {
		once(c, func(_, to actor.ID, m mail.Booking) bool {
			if m.Bubble == "cellar" {
				m.Mission, m.Seats = "forged", []mail.Seat{{Player: 99}}
				c.Node.Send(mail.Fireteam("FORGED"), to, m)
			}
			return m.Bubble == "cellar"
		})
	},
	"its hard limit is 1": func(c *crowd) {
		// The server has been told of a higher limit than the trial.
		strict := *c.Content
		strict.Bubbles = map[string]*content.Bubble{}
		for name := range c.Content.Bubbles {
			strict.Bubbles[name] = &content.Bubble{Name: name, Public: true, Players: 1}
		}
		c.seating.game = &strict
	},
	`AI in "gate", whose limit is 2`: func(c *crowd) {
		relaunch(c, func(config *client.Config) {
			config.Game.NewSimulation = func(b client.Bubble) (client.Simulation, error) {
				b.MaxAI = 0
				return skirmish.Game.NewSimulation(b)
			}
		})
	},
	"has 4 key, and the journals say 2": func(c *crowd) {
		once(c, func(_, to actor.ID, m mail.Effects) bool {
			if m.Effects[0].Name == "key" {
				c.Node.Send(mail.Activity("forged"), to, m)
			}
			return m.Effects[0].Name == "key"
		})
	},
	"player/1 was never paid": func(c *crowd) {
		lose(c, func(to actor.ID, _ mail.Effects) bool { return to == mail.Player(1) })
	},
	"after everyone had gone, instance/": func(c *crowd) {
		// Instances seem to answer each goodbye, but never hear it.
		c.drop = func(from, to actor.ID, message any) bool {
			m, ok := message.(mail.Booking)
			if ok = ok && c.over && len(m.Seats) == 0; ok {
				c.Node.Send(to, from, mail.Booked{Serial: m.Serial})
			}
			return ok
		}
	},
}

func TestEachCheckCanFail(t *testing.T) {
	for want, breakIt := range sabotage {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			o := town(t, nil)
			o.Activity = "story,patrol"
			c, err := newCrowd(o, Crowd{Fireteams: 3, For: 30 * time.Second, FPS: 10})
			if err != nil {
				t.Fatal(err)
			}
			breakIt(c)
			report, err := c.play(t.Context(), nil)
			if err != nil || report.Outcome != Broken || !regexp.MustCompile(`^seed 1, at [\d.ms]+: .*`+want).MatchString(report.Error) {
				t.Errorf("got %+v and error %v", report, err)
			}
		})
	}
}

func TestRewardsToTheAbsentDoNotKeepTheirSeats(t *testing.T) {
	o := town(t, map[string]string{"gate.lua": "function main() while true do sleep(300) reward('dust', 1) end end", "story.lua": "function main() sleep(9999) end"})
	o.Activity = "story"
	if r := playCrowd(t, o, Crowd{Fireteams: 2, For: MinFor, FPS: MinFPS}); r.Outcome != client.Complete || r.Rewards == 0 {
		t.Errorf("%+v", r)
	}
}

func TestAStrangerWhoStaysInAPrivateBubbleIsSeen(t *testing.T) {
	s, start := newSeating(nil), time.Now()
	all := []client.Status{{
		Link: client.Online, Player: 1, Bubble: "cellar", Players: []client.Player{{ID: 1}, {ID: 9}},
		Fireteam: client.Fireteam{Run: 1, Members: []client.Player{{ID: 1, Bubble: "cellar"}}},
	}}
	if err := s.look(start, all); err != nil {
		t.Errorf("with no time to catch up: %v", err)
	}
	if err := s.look(start.Add(catchUp+time.Second), all); err == nil || !strings.Contains(err.Error(), "the stranger 9") {
		t.Errorf("got %v", err)
	}
}

func TestACrowdReportsItsScripts(t *testing.T) {
	for _, c := range []struct {
		file, script, want string
		outcome            client.Outcome
	}{
		{"gate.lua", "function main()\nerror('oops') end", "gate.lua:2: oops", client.Faulted},
		{"story.lua", "function main()\nerror('oops') end", "story.lua:2: oops", client.Faulted},
		{"patrol.lua", "function main()\nsleep(999) end", "patrol.lua:2: waiting here", bots.Stuck},
	} {
		scripts := map[string]string{"story.lua": "function main() sleep(1) end"}
		scripts[c.file] = c.script
		o := town(t, scripts)
		o.Limit = 3 * time.Second
		if r := playCrowd(t, o, Crowd{Fireteams: 2, For: time.Minute}); r.Outcome != c.outcome || !strings.Contains(r.Error, c.want) {
			t.Errorf("%s: %+v", c.file, r)
		}
	}
}

func TestABubbleFaultFailsAFireteamsTrial(t *testing.T) {
	o := town(t, map[string]string{"gate.lua": "function main()\nerror('oops') end"})
	o.Activity = "story"
	r := play(t, o)
	if r.Outcome != client.Faulted || !strings.Contains(r.Error, "gate.lua:2: oops") || !slices.Equal(r.Log, []string{"error: " + r.Error}) {
		t.Errorf("%+v", r)
	}
}

func TestTheLogOutlivesRestartsAndCrashes(t *testing.T) {
	o := scripted(t, "function main(n) n = n or 1 print('began', n) sleep(1) print('ends', n) if n < 2 then restart(n + 1) end end")
	want := []string{"began\t1", "ends\t1", "began\t2", "ends\t2"}
	for seed := range uint64(8) {
		o.Seed = seed
		trial, err := newTrial(o)
		if err != nil {
			t.Fatal(err)
		}
		// The server dies during the commit of the wake that restarts, which lands or not by the seed.
		trial.observe = func(_, _ actor.ID, message any) {
			if m, ok := message.(mail.Log); ok && m.Line == want[0] {
				trial.Clock.After(997*time.Millisecond, func() { trial.restartServer() })
			}
		}
		if r, err := trial.play(t.Context()); err != nil || r.Restarts != 1 || !slices.Equal(r.Log, want) {
			t.Errorf("seed %d: %+v and error %v", seed, r, err)
		}
	}
}

func TestACrowdThatCannotBePlayed(t *testing.T) {
	for want, c := range map[string]struct {
		activity string
		size     Crowd
	}{
		"from 1 to 1000 fireteams, not 0": {"", Crowd{For: time.Minute}},
		"at least 10s, not -1s":           {"", Crowd{Fireteams: 1, For: -time.Second}},
		"from 5 to 30 frames a second":    {"", Crowd{Fireteams: 1, For: time.Minute, FPS: 60}},
		`no activity "patorl" (did you`:   {"story, patorl", Crowd{Fireteams: 1, For: time.Minute}},
	} {
		o := town(t, nil)
		o.Activity = c.activity
		if _, err := RunCrowd(t.Context(), o, c.size); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
