package rollback_test

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/orrery/orrery/internal/alloctest"
	"github.com/orrery/orrery/internal/match"
	"github.com/orrery/orrery/internal/match/volley"
	"github.com/orrery/orrery/rollback"
	"github.com/orrery/orrery/schema"
)

// frozen is a replay of format 1, which every later version must play.
//
//go:embed testdata/v1.replay
var frozen []byte

var volleys = []rollback.Mode{volley.Mode(1000)}

func record(t *testing.T) ([]byte, *machine) {
	a := makeArena(t, 3, func(a *arena) { a.mode, a.rules.Setup.Names = volleys[0], []string{"Ada", "Bo", "Cy"} })
	all := a.joinAll(80*ms, true)
	a.runTo(700)
	all[2].disconnect()
	a.until("the match ends", time.Minute, func() bool { return a.core.Replay() != nil })
	return a.core.Replay().File(), all[0]
}

func TestGoldenReplay(t *testing.T) {
	r, err := rollback.OpenReplay(frozen, volleys)
	if err != nil {
		t.Fatal(err)
	}
	if err, e := r.Verify(), r.Ending(); err != nil || e.Verdict != rollback.Finished || e.Tick != 1000 || r.Checksums() != 100 || r.Setup().Names[1] != "Bo" {
		t.Errorf("it ends with %+v after %d checksums: %v", e, r.Checksums(), err)
	}
	if m, _ := match.ReadReplay(frozen); !slices.Equal(m.File(), frozen) {
		t.Error("it is no longer written as it was")
	}
}

func TestSeekingGivesWhatThePlayersSaw(t *testing.T) {
	file, player := record(t)
	counter := &machine{noted: map[uint32][]byte{}}
	steps, mode := 0, volleys[0]
	counter.afterStep = func(*volley.Game, uint32) { steps++ }
	mode.New = func(setup rollback.Setup) (rollback.Simulation, error) {
		g, err := volleys[0].New(setup)
		return watched{g.(*volley.Game), counter}, err
	}
	r, err := rollback.OpenReplay(file, []rollback.Mode{mode})
	if err != nil {
		t.Fatal(err)
	}
	for i, tick := range []uint32{5000, 300, 900, 100, 800, 700} {
		steps = 0
		if err := r.Seek(tick); err != nil || !slices.Equal(r.Simulation().Save(nil), player.noted[min(tick, 1000)]) || i > 0 && steps > 256 {
			t.Errorf("seeking tick %d reached another state, at %d in %d steps: %v", tick, r.Tick(), steps, err)
		}
	}
}

func TestAReplayThatIsWrongSaysHow(t *testing.T) {
	edit := func(change func(*match.Replay)) []byte {
		m, _ := match.ReadReplay(frozen)
		change(m)
		return m.File()
	}
	for want, file := range map[string][]byte{
		"not an Orrery replay":     []byte("PK"),
		"of version 2":             slices.Concat(frozen[:8], []byte{2}, frozen[9:]),
		"damaged or cut short":     frozen[:len(frozen)/2],
		"out of sync at tick 10":   edit(func(m *match.Replay) { m.Admission.Setup.Seed++ }),
		"but the game's is":        edit(func(m *match.Replay) { slices.Reverse(m.Ending.Result.Ranks) }),
		"has inputs for only 1000": edit(func(m *match.Replay) { m.Ending.Tick++ }),
		"tick 1000 are malformed":  edit(func(m *match.Replay) { m.Tape = m.Tape[:len(m.Tape)-1] }),
		"the verdict 9":            edit(func(m *match.Replay) { m.Ending.Verdict = 9 }),
		"has 0 ranks":              edit(func(m *match.Replay) { m.Ending.Result.Ranks = nil }),
		"longer than":              edit(func(m *match.Replay) { m.Ending.Tick = 1 << 30 }),
		"over at tick 1000":        edit(func(m *match.Replay) { m.Ending.Tick, m.Tape = 1001, slices.Concat(m.Tape, []byte{1, 0}) }),
		"tick rate must be":        edit(func(m *match.Replay) { m.Admission.Setup.TickRate = 0 }),
	} {
		r, err := rollback.OpenReplay(file, volleys)
		if err == nil {
			err = r.Verify()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, and got %v", want, err)
		}
	}
}

// forgetful copies all of its state, but does not save it all.
type forgetful struct{ copying }

func (f forgetful) Load(state []byte) error {
	hits := f.Players[1].Hits
	err := f.Game.Load(state)
	f.Players[1].Hits = min(hits, 0)
	return err
}

func TestTheSyncTest(t *testing.T) {
	setup := rollback.Setup{Players: []schema.Player{1, 2, 3}}
	if err := rollback.SyncTest(volley.Mode(900), setup, 1000, nil); err != nil {
		t.Errorf("a sound game fails: %v", err)
	}
	var calls int32
	for want, dress := range map[string]func(*volley.Game) rollback.Simulation{
		"player 1's hits": func(g *volley.Game) rollback.Simulation { return forgetful{copying{g}} },
		"player 2's x": func(g *volley.Game) rollback.Simulation {
			return watched{g, &machine{noted: map[uint32][]byte{}, afterStep: func(g *volley.Game, tick uint32) {
				if tick == 500 {
					calls++
					g.Players[2].X += calls
				}
			}}}
		},
	} {
		mode := volley.Mode(0)
		mode.New = func(setup rollback.Setup) (rollback.Simulation, error) {
			g, err := volley.Mode(0).New(setup)
			return dress(g.(*volley.Game)), err
		}
		err := rollback.SyncTest(mode, setup, 1000, nil)
		if desync, ok := errors.AsType[*rollback.Desync](err); !ok || desync.Difference != want {
			t.Errorf("want %s, and got %v", want, err)
		}
	}
}

// FuzzReplay covers a replay's file and its tape. The hash is no defence, so each file is given the right one.
func FuzzReplay(f *testing.F) {
	m, _ := match.ReadReplay(frozen)
	m.Ending.Verdict, m.Ending.Tick, m.Tape = match.Disputed, 30, m.Tape[:300]
	for _, file := range [][]byte{frozen, m.File()} {
		f.Add(file[:len(file)-8])
	}
	f.Fuzz(func(t *testing.T, contents []byte) {
		file := binary.LittleEndian.AppendUint64(slices.Clip(contents), xxh3.Hash(contents))
		var r *rollback.Replay
		var err error
		alloctest.AtMost(t, 1<<20+100*len(file), func() { r, err = rollback.OpenReplay(file, volleys) })
		if err != nil || r.Seek(20) != nil {
			return
		}
		early := r.Simulation().Save(nil)
		_ = r.Verify()
		if err := errors.Join(r.Seek(0), r.Seek(20)); err != nil || !slices.Equal(r.Simulation().Save(nil), early) {
			t.Fatalf("seeking back reached another state: %v", err)
		}
	})
}
