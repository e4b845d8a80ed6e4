package cluster_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/dispatch"
)

func remind(name string, after time.Duration) order {
	return func(t *actor.Turn) { t.SetTimer(name, t.Now.Add(after)) }
}

func once(id string, message errand) actor.Request {
	return actor.Request{ID: id, Message: message, Timeout: time.Second}
}

// pay records its text, and answers with it.
func pay(text string) errand {
	return func(t *actor.Turn, from actor.ID) { t.Append([]byte(text)); t.Send(from, text) }
}

func TestTimersOutlastPuttingAwayAndRestarts(t *testing.T) {
	onBoth(t, func(w *world) {
		w.send(alice, remind("tea", 10*time.Minute))
		w.send(alice, remind("tea", 3*time.Minute))
		w.send(alice, remind("supper", 6*time.Minute))
		w.send(alice, remind("never", time.Second))
		w.send(alice, func(t *actor.Turn) { t.StopTimer("never"); t.Rewrite([]byte("a")) })
		w.expect(3*time.Minute-moment, "alice starts []")
		w.expect(2*moment, "alice starts [a]", "tea is due")
		w.restart()
		w.send(alice, func(t *actor.Turn) { t.Stop() })
		w.expect(3*time.Minute-2*moment, "alice starts [a]")
		w.expect(2*moment, "alice starts [a]", "supper is due")
		w.restart()
		w.expect(10 * time.Minute)
	})
}

func TestTimersDoNotDisturbAPin(t *testing.T) {
	onBoth(t, func(w *world) {
		w.send(alice, func(t *actor.Turn) { t.Pin(); remind("tea", time.Second)(t) })
		w.expect(moment, "alice starts []")
		w.restart()
		w.expect(2*dispatch.IdleTimeout, "alice starts []", "tea is due")
		w.restart()
		w.expect(moment, "alice starts []")
	})
}

func TestAVolatileActorStaysForItsTimer(t *testing.T) {
	onBoth(t, func(w *world) {
		w.send(mayfly, remind("dusk", 2*dispatch.IdleTimeout))
		w.expect(2*dispatch.IdleTimeout+moment, "mayfly starts []", "dusk is due")
	})
}

func TestARequestCountsOnceAcrossRewritesAndRestarts(t *testing.T) {
	onBoth(t, func(w *world) {
		w.request(alice, once("first", pay("a")))
		w.expect(moment, "alice starts []", "-> a")
		w.request(alice, once("refused", func(t *actor.Turn, from actor.ID) { t.Send(from, errors.New("no")) }))
		w.expect(moment, "-> calling durable/alice: no")
		for i := range 40 { // Some truncate the stored journal, and some only say so.
			const disguised = "\xffledger\x01"
			w.send(alice, func(t *actor.Turn) { t.Rewrite([]byte(disguised + strconv.Itoa(i))) })
			if w.run(moment); i%7 == 0 {
				w.restart()
				w.request(alice, once("first", pay("twice")))
				w.expect(moment, fmt.Sprintf("alice starts [%s%d]", disguised, i), "-> a")
			}
		}
		w.request(alice, once("refused", pay("twice")))
		w.expect(moment, "-> calling durable/alice: no")
	})
}

func TestOnlyTheLatestRequestsAreRemembered(t *testing.T) {
	w := virtualWorld(t)
	for i := range dispatch.MaxRequests + 1 {
		w.request(alice, once(strconv.Itoa(i), pay("old")))
		w.run(moment)
	}
	w.take()
	w.request(alice, once("1", pay("new")))
	w.request(alice, once("0", pay("new")))
	w.expect(moment, "-> old", "-> new")
}

func TestErrorsReachTheCaller(t *testing.T) {
	onBoth(t, func(w *world) {
		w.request(actor.ID{Kind: "typo", Key: "x"}, once("", nil))
		w.expect(moment, "-> calling typo/x: no such kind of actor")
		w.send(alice, say("hello"))
		w.expect(moment, "alice starts []", "hello")
		w.request(alice, once("a", func(*actor.Turn, actor.ID) { panic("oops") }))
		w.expect(moment, "-> calling durable/alice: the actor faulted: durable/alice panicked: oops")
		w.request(alice, once("a", pay("the faulted turn did not count")))
		w.expect(time.Second/2, "alice starts []", "-> the faulted turn did not count")
		w.request(alice, once("", func(*actor.Turn, actor.ID) {}))
		w.expect(time.Second+moment, "-> calling durable/alice: context deadline exceeded")
		w.request(alice, actor.Request{})
		w.expect(moment, "-> calling durable/alice: the request needs a Timeout")

		w.send(bob, func(t *actor.Turn) { t.Append([]byte("poison")); t.Stop() })
		w.expect(moment, "bob starts []")
		w.request(bob, once("", pay("b")))
		w.expect(moment, "failed", "-> calling durable/bob: the actor faulted: starting durable/bob: poisoned")
		for range dispatch.MaxMailbox {
			w.send(bob, say("queued"))
		}
		w.request(bob, once("", pay("b")))
		w.expect(time.Millisecond, "-> calling durable/bob: the mailbox is full")
	})
}

func TestPassingALimitIsAFault(t *testing.T) {
	for want, message := range map[string]errand{
		"more than 256 timers": func(t *actor.Turn, _ actor.ID) {
			for i := range dispatch.MaxTimers + 1 {
				t.SetTimer(strconv.Itoa(i), t.Now)
			}
		},
		"the limit is 4096":              pay(strings.Repeat("x", dispatch.MaxAnswer)),
		"list it in the kind's Messages": func(t *actor.Turn, from actor.ID) { t.Send(from, struct{}{}) },
	} {
		w := virtualWorld(t)
		w.request(alice, once("a", message))
		w.run(moment)
		if heard := strings.Join(w.take(), "; "); !strings.Contains(heard, "faulted") || !strings.Contains(heard, want) {
			t.Errorf("heard %q, want a fault with %q", heard, want)
		}
	}
}

func TestRetriesAreSpacedOut(t *testing.T) {
	onBoth(t, func(w *world) {
		w.send(mayfly, say("hello"))
		w.expect(moment, "mayfly starts []", "hello")
		w.request(mayfly, actor.Request{Message: say("again"), Timeout: time.Second, Retries: 2})
		w.expect(1099*time.Millisecond, "again")
		w.expect(1200*time.Millisecond, "again")
		w.expect(1000*time.Millisecond, "again")
		w.expect(2*time.Millisecond, "-> calling volatile/mayfly: context deadline exceeded")
	})
}

func TestALateCallIsNotDelivered(t *testing.T) {
	onReal(t, func(w *realWorld) {
		w.store.away.Store(true)
		w.request(alice, once("", pay("late")))
		w.expect(2*time.Second, "-> calling durable/alice: context deadline exceeded")
		w.store.away.Store(false)
		w.expect(3*time.Second, "alice starts []")
	})
}

func TestObserversFollowAnActor(t *testing.T) {
	notify := func(text string) order { return func(t *actor.Turn) { t.Notify(text) } }
	onBoth(t, func(w *world) {
		w.send(alice, notify("unheard"))
		w.expect(moment, "alice starts []")
		stop := w.observe(alice)
		w.expect(2*actor.ObserveFor, "-> welcome")
		w.send(alice, notify("news"))
		w.send(alice, func(t *actor.Turn) { t.Append([]byte("a")); t.Stop() })
		w.expect(moment, "-> news")
		w.run(dispatch.ObserveEvery)
		if heard := strings.Join(w.take(), "; "); !strings.Contains(heard, "-> welcome") {
			w.Errorf("after a new activation, heard %q", heard)
		}
		stop()
		w.run(moment)
		w.send(alice, notify("unheard"))
		w.expect(moment)
	})
}
