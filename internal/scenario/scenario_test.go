// Package scenario_test plays the whole system, with the stock game, through
// the ways in which multiplayer games have failed their players.
//
// Most scenarios are files under testdata, whose language testdata/README.md
// describes. Each is played from several seeds, and must read the same in all.
package scenario_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/rig"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/wire"
)

// patience is how long a step waits, unless it says otherwise.
const patience = 20 * time.Second

func TestScenarios(t *testing.T)              { playScenarios(t, false) }
func TestScenariosOnDirectLinks(t *testing.T) { playScenarios(t, true) }

func playScenarios(t *testing.T, direct bool) {
	otherWay := map[bool]string{false: ".direct", true: ".relayed"}[direct]
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		if strings.HasSuffix(path, ".md") || strings.HasSuffix(path, otherWay) {
			return
		}
		t.Parallel()
		reached := map[string]bool{}
		for seed := range uint64(seeds) {
			s := newScene(t, seed)
			s.reached, s.direct = reached, direct
			datadriven.RunTest(t, path, s.directive)
			if t.Failed() {
				t.Fatalf("with seed %d", seed)
			}
			if seed+1 >= s.seeds {
				break
			}
		}
		for alternative, ok := range reached {
			if !ok {
				t.Errorf("%s: no seed led there, so the scenario misses the moment that it is about", alternative)
			}
		}
	})
}

// A scene is one playing of a scenario.
type scene struct {
	*rig.Rig
	t       *testing.T
	seed    uint64
	seeds   uint64 // how many playings there are
	direct  bool   // stations link to each other
	commit  time.Duration
	folder  folder
	players []*player

	where   string // the step under way
	trouble string // what else a failure should mention
	out     strings.Builder
	reached map[string]bool // each alternative of each "either"

	// watch and drop, if set, see the messages between actors.
	watch func(from, to actor.ID, message any)
	drop  func(from, to actor.ID, message any) bool
	trap  *trap

	mission actor.ID     // the activity last started
	elected mail.Hosting // its last election
	stale   int          // reports that came from an earlier reign
	replay  replay

	survey survey
	always []string // conditions that must hold at every moment
}

func newScene(t *testing.T, seed uint64) *scene {
	return &scene{t: t, seed: seed, seeds: seeds, survey: newSurvey(), reached: map[string]bool{}}
}

func (s *scene) directive(_ *testing.T, d *datadriven.TestData) string {
	s.where = d.Pos
	switch d.Cmd {
	case "map":
		s.folder.addBubble(d.CmdArgs[0].Key, d.Input, d.CmdArgs[1:])
	case "bubble":
		s.folder.addBubbleScript(d.CmdArgs[0].Key, d.Input)
	case "audit":
		s.folder.tables["audit"] = d.Input
	case "seeds":
		s.seeds = min(seeds, uint64(s.number(d.CmdArgs[0].Key)))
	case "commits":
		s.commit = s.duration(d.CmdArgs[1].Key)
	case "script":
		fireteam := content.MaxFireteam
		d.MaybeScanArgs(s.t, "fireteam", &fireteam)
		s.folder.addScript(d.CmdArgs[0].Key, d.Input, fireteam)
	case "steps":
		return s.steps(d.Input)
	default:
		s.fatalf("there is no directive %q", d.Cmd)
	}
	return ""
}

// steps carries out one step a line, and returns what they print.
func (s *scene) steps(lines string) string {
	s.t.Helper()
	if s.Rig == nil {
		s.open(s.load())
	}
	s.out.Reset()
	block := s.where
	for line := range strings.Lines(lines) {
		if line, _, _ = strings.Cut(strings.TrimSpace(line), "#"); line != "" {
			s.where = fmt.Sprintf("%s: %s", block, line)
			s.step(strings.Fields(line))
		}
	}
	s.where = block
	return s.out.String()
}

func (s *scene) load() *content.Game {
	game, err := s.folder.load()
	s.check(err)
	return game
}

// open starts the server.
func (s *scene) open(game *content.Game) {
	var err error
	s.Rig, err = rig.New(rig.Options{
		Game: skirmish.Game, Content: game, Seed: s.seed, CommitDelay: s.commit, Observe: s.observe,
		Drop: func(from, to actor.ID, message any) bool { return s.drop != nil && s.drop(from, to, message) },
	})
	s.check(err)
	if s.direct {
		s.AllowShortcuts()
	}
}

func (s *scene) observe(from, to actor.ID, message any) {
	switch m := message.(type) {
	case mail.Mission:
		if !m.Over && mail.IsMission(to) {
			s.mission = to
		}
	case mail.Hosting:
		s.elected = m
	case mail.Accusation:
		s.checkAccusation(m)
	case mail.FromStation:
		if report, ok := m.Message.(*wire.Report); ok && report.Reign < s.elected.Reign {
			s.stale++
		}
	}
	s.check(s.survey.observe(s.Games.Current().Game, from, to, message))
	if s.watch != nil {
		s.watch(from, to, message)
	}
	s.spring(to, message)
}

// run lets time pass until done, and reports whether that came within the limit.
// All time passes here, so every scenario checks that there are never two hosts.
func (s *scene) run(limit time.Duration, done func() bool) bool {
	poll := 10 * time.Millisecond
	if len(s.always) == 0 {
		poll = max(poll, limit/2000)
	}
	for ; !done(); limit -= poll {
		if limit <= 0 {
			return false
		}
		s.Clock.Run(min(poll, limit))
		s.check(s.Err())
		for _, condition := range s.always {
			if why := s.unmet(condition); why != "" {
				s.fatalf("at %v, %s", s.Clock.Elapsed(), why)
			}
		}
	}
	return true
}

func (s *scene) wait(d time.Duration) { s.run(d, func() bool { return false }) }

func (s *scene) await(what string, done func() bool) {
	s.t.Helper()
	if !s.run(patience, done) {
		s.fatalf("waited in vain for %s", what)
	}
}

func (s *scene) check(err error) {
	if err != nil {
		s.t.Helper()
		s.fatalf("%v", err)
	}
}

func (s *scene) fatalf(format string, args ...any) {
	s.t.Helper()
	s.t.Fatalf("%s (seed %d%s): %s", s.where, s.seed, s.trouble, fmt.Sprintf(format, args...))
}
