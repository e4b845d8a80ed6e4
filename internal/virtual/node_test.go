package virtual

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
)

// What a node has in common with the real one is tested in package cluster, on both.

var (
	probe = actor.ID{Kind: "probe"}
	alice = actor.ID{Kind: "puppet", Key: "alice"}
)

// puppet does whatever it is sent.
type puppet struct{}

func (puppet) Start(*actor.Turn, [][]byte) error        { return nil }
func (puppet) Receive(t *actor.Turn, _ actor.ID, m any) { m.(func(*actor.Turn))(t) }
func (puppet) Wake(*actor.Turn)                         {}

func puppets(seed uint64, heard *[]any) Options {
	return Options{
		Seed:  seed,
		Kinds: []actor.Kind{{Name: "puppet", Durable: true, New: func(string) actor.Actor { return puppet{} }}},
		Ports: map[string]Port{"probe": func(_, _ actor.ID, m any) { *heard = append(*heard, m) }},
	}
}

func TestCrashDuringCommitLandsOrNotAndSendsNothing(t *testing.T) {
	landed := 0
	const seeds = 40
	for seed := range uint64(seeds) {
		var heard []any
		clock, disk := NewClock(), NewDisk()
		node := NewNode(clock, disk, puppets(seed, &heard))
		node.Send(probe, alice, func(t *actor.Turn) { t.Append([]byte("x")); t.Pin(); t.Send(probe, "done") })
		clock.Run(DefaultCommitDelay * 3 / 2)
		node.Crash()
		next := NewNode(clock, disk, puppets(seed, &heard))
		clock.Run(time.Second)

		records := len(disk.Journal(alice))
		if revived := next.Active(alice) != nil; len(heard) > 0 || revived != (records == 1) {
			t.Fatalf("seed %d: heard %v, %d records, revived %v", seed, heard, records, revived)
		}
		landed += records
	}
	if landed == 0 || landed == seeds {
		t.Errorf("%d of %d commits landed", landed, seeds)
	}
}

func TestSameSeedSameRun(t *testing.T) {
	run := func(seed uint64) (heard []any) {
		clock, disk := NewClock(), NewDisk()
		for range 3 {
			node := NewNode(clock, disk, puppets(seed, &heard))
			for i := range 50 {
				node.Send(probe, actor.ID{Kind: "puppet", Key: fmt.Sprint(i)}, func(t *actor.Turn) {
					t.Pin()
					t.Send(probe, fmt.Sprint(t.Self, t.Rand.Uint64()))
				})
			}
			clock.Run(time.Second)
			node.Crash()
		}
		return heard
	}
	if first := run(1); len(first) != 150 || !slices.Equal(first, run(1)) || slices.Equal(first, run(2)) {
		t.Error("a run must depend on its seed, and on nothing else")
	}
}

func TestHooksAndChecks(t *testing.T) {
	var heard []any
	var seen []actor.ID
	options := puppets(1, &heard)
	options.Drop = func(_, _ actor.ID, m any) bool { return m == "lost" }
	options.Observe = func(_, to actor.ID, _ any) { seen = append(seen, to) }
	clock := NewClock()
	node := NewNode(clock, NewDisk(), options)
	node.Send(probe, alice, func(t *actor.Turn) { t.Send(probe, "lost"); t.Send(probe, "kept") })
	clock.Run(time.Second)
	node.Each("puppet", func(id actor.ID, _ actor.Actor) { seen = append(seen, id) })
	if !slices.Equal(heard, []any{"kept"}) || !slices.Equal(seen, []actor.ID{alice, probe, alice}) {
		t.Errorf("heard %v and saw %v", heard, seen)
	}
}

func TestBugsAreNotHidden(t *testing.T) {
	var echo func(*actor.Turn)
	echo = func(t *actor.Turn) { t.Send(t.Self, echo) }
	for want, bug := range map[string]func(*actor.Turn){
		"puppet/alice panicked: oops": func(*actor.Turn) { panic("oops") },
		"endless messages":            echo,
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("the run ended with %q", got)
				}
			}()
			clock := NewClock()
			NewNode(clock, NewDisk(), puppets(1, new([]any))).Send(probe, alice, bug)
			clock.Run(time.Second)
		})
	}
}

func TestTurnsAllocateNothing(t *testing.T) {
	clock := NewClock()
	node := NewNode(clock, NewDisk(), puppets(1, new([]any)))
	message := func(t *actor.Turn) { t.Erase(); t.WakeAt(t.Now.Add(time.Millisecond)) }
	if n := testing.AllocsPerRun(100, func() { node.Send(probe, alice, message); clock.Run(time.Second) }); n > 0 {
		t.Errorf("%v allocations for a message, a commit and an alarm", n)
	}
}
