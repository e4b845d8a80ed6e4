package audits_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/audit"
	"github.com/orrery/orrery/internal/cluster"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/service/audits"
	"github.com/orrery/orrery/internal/service/servicetest"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/internal/worker"
)

// The instances in which the fragile game goes wrong, in ways that no recover can catch.
const (
	spinning wire.Instance = 9001 + iota
	crashing
)

var fragile = audits.Enlist("fragile", func() client.Game {
	game := skirmish.Game
	game.NewSimulation = func(bubble client.Bubble) (client.Simulation, error) {
		for n := 0; wire.Instance(bubble.Seed) == spinning; {
			n++
		}
		if wire.Instance(bubble.Seed) == crashing {
			go panic("in another goroutine")
			select {}
		}
		return skirmish.Game.NewSimulation(bubble)
	}
	return game
}())

func TestMain(m *testing.M) { servicetest.Main(m) }

var auditor = actor.ID{Kind: "listener", Key: "1"}

type rig struct {
	*servicetest.Rig
	audits *audits.Service
	heard  chan any
}

func start(t *testing.T, o audits.Options) *rig {
	r := &rig{Rig: servicetest.New(t, t.TempDir()), heard: make(chan any, 8)}
	r.audits = audits.New(r.Node, o)
	r.Start(map[string]cluster.Port{auditor.Kind: func(_, _ actor.ID, message any) { r.heard <- message }})
	r.audits.Start()
	t.Cleanup(func() { r.audits.Close() })
	return r
}

// window returns an honest host's evidence, moved to another instance unless that is zero.
func window(t *testing.T, instance wire.Instance) []byte {
	data, err := os.ReadFile("../../audit/testdata/evidence.golden")
	var e audit.Evidence
	servicetest.Check(t, errors.Join(err, e.Unmarshal(data)))
	if instance != 0 {
		e.Seal.Instance, e.Previous.Instance = instance, instance
	}
	return e.Marshal()
}

func TestEvidenceThatKillsTheWorkerIsUnprovenAndTheNextIsReplayed(t *testing.T) {
	var stored []byte
	r := start(t, audits.Options{
		Worker: fragile, Limits: worker.Limits{CPU: time.Second, Memory: audits.MaxReplayMemory, Wall: time.Minute},
		Evidence: func(context.Context, string) ([]byte, error) { return stored, nil },
	})
	for i, c := range []struct {
		evidence []byte
		want     string
	}{
		{window(t, spinning), "unproven at tick 0: the worker took more than 1s of CPU time"},
		{window(t, crashing), "unproven at tick 0: the worker crashed"},
		{[]byte{9}, "unproven at tick 0: the evidence cannot be read: the evidence is of version 9"},
		{window(t, 0), "passed"},
	} {
		r.audits.Port(auditor, actor.ID{Kind: mail.ReplayerKind}, mail.Replay{ID: uint64(i), Host: 7, Evidence: c.evidence})
		if m := (<-r.heard).(mail.Replayed); m.ID != uint64(i) || !strings.HasPrefix(m.Verdict.String(), c.want) || m.Verdict.Result == audit.Unproven && m.Verdict.Player != 7 {
			t.Errorf("replay %d gave %+v, not %s", i, m, c.want)
		}
	}
	if c := r.audits.Counts(); c.Unproven != 3 || c.Passed != 1 || c.Stopped != 2 || c.Queued != 0 || c.CPU < time.Second {
		t.Errorf("the counts are %+v", c)
	}

	play := "GET /v1/admin/cases/" + strings.Repeat("0", 24) + "/playback"
	stored = window(t, 0)
	r.Ask(servicetest.ReaderKey, play, nil).Want(200, `"result":"passed"`, `"differences":[]`)
	stored = []byte{9}
	r.Ask(servicetest.ReaderKey, play, nil).Want(409, "version 9")
	stored = window(t, crashing)
	r.Ask(servicetest.ReaderKey, play, nil).Want(409, "the worker crashed")
}

func TestAnAccusationIsAnsweredOnlyOnceItIsACase(t *testing.T) {
	outage := errors.New("the database is down")
	var said string
	r := start(t, audits.Options{Accuse: func(_ context.Context, _ mail.Accusation, finding string) error {
		said = finding
		return outage
	}})
	r.audits.Port(auditor, actor.ID{}, mail.Accusation{Key: "lost"})
	if err := r.Chores[0].Do(t.Context()); !errors.Is(err, outage) {
		t.Errorf("the chore gave %v", err)
	}
	outage = nil
	r.audits.Port(auditor, actor.ID{}, mail.Accusation{Key: "kept", Bubble: "cave", Silent: true})
	r.DoChores()
	if m := <-r.heard; m != (mail.Accused{Key: "kept"}) || !strings.Contains(said, `"cave" stayed connected`) {
		t.Errorf("the auditor heard %+v, and the case says %q", m, said)
	}
}
