package cluster_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/dispatch"
)

func TestJournalOutlivesTheNode(t *testing.T) {
	onBoth(t, func(w *world) {
		w.send(alice, record("a"))
		w.send(alice, say("between"))
		w.send(alice, record("b"))
		w.expect(moment, "alice starts []", "a", "between", "b")
		w.restart()
		w.send(alice, record("c"))
		w.send(alice, func(t *actor.Turn) { t.Rewrite([]byte("all")) })
		w.send(alice, record("d"))
		w.expect(moment, "alice starts [a b]", "c", "d")
		w.restart()
		w.send(alice, say("hello"))
		w.expect(moment, "alice starts [all d]", "hello")
	})
}

func TestMessagesBetweenActorsKeepTheirOrder(t *testing.T) {
	onBoth(t, func(w *world) {
		want := []string{"alice starts []", "bob starts []"}
		for i := range 300 {
			want = append(want, strconv.Itoa(i))
			w.send(alice, func(t *actor.Turn) {
				if i%3 == 0 {
					t.Append([]byte("x"))
				}
				t.Send(bob, record(strconv.Itoa(i)))
			})
			w.run(time.Duration(i%2) * time.Millisecond)
		}
		w.expect(moment, want...)
	})
}

func TestTheEarliestAlarmRingsOnceAndKeepsItsActor(t *testing.T) {
	onBoth(t, func(w *world) {
		for _, hours := range []time.Duration{3, 1, 2} {
			w.send(mayfly, func(t *actor.Turn) { t.WakeAt(t.Now.Add(hours * time.Hour)) })
		}
		w.expect(time.Hour-1, "mayfly starts []")
		w.expect(1, "mayfly wakes")
		w.expect(5 * time.Hour)
	})
}

func TestIdleActorsArePutAway(t *testing.T) {
	onBoth(t, func(w *world) {
		w.send(alice, record("a"))
		w.expect(dispatch.IdleTimeout-time.Second, "alice starts []", "a")
		w.send(alice, say("still here"))
		w.expect(dispatch.IdleTimeout-time.Second, "still here")
		before := w.stats().Actors
		w.run(2 * time.Second)
		if after := w.stats().Actors; before != 1 || after != 0 {
			w.Errorf("%d active before the timeout, and %d after", before, after)
		}
		w.send(alice, say("back"))
		w.expect(moment, "alice starts [a]", "back")
	})
}

func TestPinsOutlastIdlenessAndTheNode(t *testing.T) {
	for name, release := range map[string]order{"Unpin": (*actor.Turn).Unpin, "Stop": (*actor.Turn).Stop} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(w *world) {
				w.send(alice, (*actor.Turn).Pin)
				w.expect(time.Hour, "alice starts []")
				w.send(alice, record("a"))
				w.expect(moment, "a")
				w.restart()
				w.expect(time.Hour, "alice starts [a]")
				w.send(alice, release)
				w.expect(moment)
				w.restart()
				w.expect(time.Hour)
			})
		})
	}
}

func TestMailAfterStopFindsTheStopsWrite(t *testing.T) {
	onBoth(t, func(w *world) {
		w.send(alice, func(t *actor.Turn) { record("last")(t); t.WakeAt(t.Now.Add(time.Second)); t.Stop() })
		w.send(alice, say("later"))
		w.expect(time.Hour, "alice starts []", "last", "alice starts [last]", "later")
	})
}

func TestEmptyJournalsLeaveNothingStored(t *testing.T) {
	onBoth(t, func(w *world) {
		for key, orders := range map[string][]order{
			"stray":  {(*actor.Turn).Stop},
			"idle":   {say("hello")},
			"erased": {record("a"), (*actor.Turn).Pin, (*actor.Turn).Erase, (*actor.Turn).Stop},
			"kept":   {record("a"), (*actor.Turn).Stop},
		} {
			id := actor.ID{Kind: "durable", Key: key}
			for _, o := range orders {
				w.send(id, o)
				w.run(moment)
			}
			w.run(time.Hour)
			if stored := w.usurp(id); stored != (key == "kept") {
				w.Errorf("%s: stored is %v", key, stored)
			}
		}
	})
}

func TestAFencedActorSaysNothing(t *testing.T) {
	onBoth(t, func(w *world) {
		w.send(alice, record("a"))
		w.expect(moment, "alice starts []", "a")
		w.usurp(alice)
		w.send(alice, func(t *actor.Turn) { record("stale")(t); t.WakeAt(t.Now.Add(time.Second)) })
		w.expect(2 * time.Second)
		w.send(alice, say("hello"))
		w.expect(moment, "alice starts [a]", "hello")
		if fenced := w.stats().Fenced; fenced != 1 {
			w.Errorf("%d fenced", fenced)
		}
	})
}

func TestAPanicUndoesOnlyItsOwnTurn(t *testing.T) {
	onBoth(t, func(w *world) {
		w.send(alice, record("before"))
		w.send(alice, func(t *actor.Turn) { record("during")(t); panic("oops") })
		w.send(alice, record("after"))
		w.expect(moment, "alice starts []", "before")
		w.send(mayfly, func(t *actor.Turn) { t.Send(probe, 0); say("unharmed")(t) }) // the probe panics on a number
		w.expect(0, "mayfly starts []", "unharmed")
		w.expect(time.Second, "alice starts [before]", "after")
		if faults := w.stats().Faults; faults != 2 {
			w.Errorf("%d faults", faults)
		}
	})
}

func TestFailedStartsBackOff(t *testing.T) {
	// Waits of 0.1 s doubling to 25.6 s take 51 s, and then they are 30 s each.
	for pinned, attempts := range map[bool]int{false: dispatch.MaxAttempts, true: 10 + 18} {
		t.Run(fmt.Sprint("pinned=", pinned), func(t *testing.T) {
			onBoth(t, func(w *world) {
				w.send(alice, record("poison"))
				if pinned {
					w.send(alice, (*actor.Turn).Pin)
				}
				w.expect(moment, "alice starts []", "poison")
				w.restart()
				w.send(alice, say("unheard"))
				w.expect(10*time.Minute, slices.Repeat([]string{"failed"}, attempts)...)
				if !w.usurp(alice) {
					w.Error("the journal is gone")
				}
			})
		})
	}
}

func TestManyActivateAtOnce(t *testing.T) {
	onBoth(t, func(w *world) {
		const actors = 4 * dispatch.MaxClaims
		for i := range actors {
			w.send(actor.ID{Kind: "durable", Key: strconv.Itoa(i)}, record("a"))
		}
		w.run(time.Second)
		if heard, stats := len(w.take()), w.stats(); heard != 2*actors || stats.Records != actors {
			w.Errorf("heard %d messages; %+v", heard, stats)
		}
	})
}
