package cluster_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/cluster"
	"github.com/orrery/orrery/internal/pgtest"
	"github.com/orrery/orrery/transport"
)

func TestThreeActorsWhileTwoNodesStart(t *testing.T) {
	f, _ := newFleet(t, 0)
	var nodes [2]*member
	var calls sync.WaitGroup
	for i := range nodes {
		calls.Go(func() {
			nodes[i] = f.start()
			for call := range 150 {
				calls.Go(func() { f.ask(nodes[i], durable(call%3), add{1}) })
			}
		})
	}
	calls.Wait()
	for key := range 3 {
		if r := f.ask(nodes[key%2], durable(key), tick{10}); r.Total != 100 {
			t.Errorf("actor %d counted %d calls", key, r.Total)
		}
	}
	set := time.Now()
	for i := range 30 {
		select {
		case late := <-f.ticked:
			if late < 0 {
				t.Errorf("a tick was %v early", -late)
			}
		case <-time.After(patience):
			t.Fatalf("only %d ticks", i)
		}
	}
	if took := time.Since(set); took < 9*time.Second || len(f.ticked) > 0 {
		t.Errorf("%d ticks in %v", 30+len(f.ticked), took)
	}
	if live := nodes[0].Stats().Actors + nodes[1].Stats().Actors; live != 3 || f.starts.Load() != 3 {
		t.Errorf("%d actors are live, after %d starts", live, f.starts.Load())
	}
}

func TestALateAnswerGrantsTheCoinsOnce(t *testing.T) {
	f, nodes := newFleet(t, 2)
	f.ask(nodes[0], durable("wallet"), add{5})
	grant := actor.Request{ID: "order-7", Message: addSlow{100}, Timeout: time.Second, Retries: 3}
	for _, m := range []*member{nodes[1], nodes[0]} {
		answer, err := m.Request(t.Context(), durable("wallet"), grant)
		if f.check(err); answer.(report).Total != 105 {
			t.Errorf("the answer is %+v", answer)
		}
	}
	f.check(nodes[0].Close())
	_, err := nodes[1].Request(t.Context(), durable("wallet"), grant)
	f.check(err)
	if r := f.ask(nodes[1], durable("wallet"), add{}); r.Total != 105 || r.Node != 2 {
		t.Errorf("the wallet is %+v", r)
	}
}

func TestTwelveJoinOneGameThroughThreeNodes(t *testing.T) {
	f, nodes := newFleet(t, 3)
	for _, game := range []actor.ID{durable("game"), volatile("game")} {
		seats := make([]seat, 12)
		var joins sync.WaitGroup
		for i := range seats {
			joins.Go(func() {
				answer, err := nodes[i%3].Call(t.Context(), game, join{Seats: 16})
				if seats[i], _ = answer.(seat); err != nil {
					t.Error(err)
				}
			})
		}
		joins.Wait()
		slices.SortFunc(seats, func(a, b seat) int { return a.Number - b.Number })
		for i, s := range seats {
			if s != (seat{seats[0].Game, i + 1}) {
				t.Fatalf("%s gave the seats %v", game, seats)
			}
		}
		for _, m := range nodes {
			if _, err := m.Call(t.Context(), game, join{Seats: 12}); !errors.Is(err, errFull) || !strings.Contains(err.Error(), "game game") {
				t.Errorf("through node %d the actor's error became %v", m.number, err)
			}
		}
	}
	if f.starts.Load() != 2 {
		t.Errorf("%d games were made", f.starts.Load())
	}
}

func TestEachKindLivesWhereItShould(t *testing.T) {
	f, nodes := newFleet(t, 3)
	homes, copies := map[int]bool{}, map[int]bool{}
	for key := range 60 {
		m, other := nodes[key%3], nodes[(key+1)%3]
		home := f.ask(m, volatile(key), add{1}).Node
		stateless := f.ask(m, actor.ID{Kind: "stateless"}, add{})
		homes[home], copies[stateless.Life] = true, true
		if r := f.ask(other, volatile(key), add{1}); r.Total != 2 || stateless.Node != m.number {
			t.Fatalf("through node %d: the volatile is %+v, and the stateless %+v", m.number, r, stateless)
		}
		if r := f.ask(other, actor.ID{Kind: "session", Key: m.name + "1"}, add{}); r.Node != m.number {
			t.Fatalf("node %d's session is %+v", m.number, r)
		}
	}
	if claims := nodes[0].store.claims.Load(); len(homes) != 3 || len(copies) <= 3 || claims != 0 {
		t.Errorf("%d homes, %d stateless copies and %d claims", len(homes), len(copies), claims)
	}

	if r := f.ask(nodes[2], durable("near"), add{}); r.Node != 3 {
		t.Errorf("node 3 called first, and the actor is %+v", r)
	}
	const steps = 600
	for i := range steps {
		f.check(nodes[0].Send(actor.ID{}, durable("near"), step{i}))
	}
	if r := f.ask(nodes[0], durable("near"), add{}); r.Total != steps || nodes[0].store.claims.Load() != 1 {
		t.Errorf("%d steps came in order, after %d look-ups", r.Total, nodes[0].store.claims.Load())
	}
	if _, err := nodes[0].Call(t.Context(), durable("near"), "text"); err == nil || !strings.Contains(err.Error(), "not registered") {
		t.Errorf("an answer that cannot cross: %v", err)
	}
	if _, err := nodes[0].Call(t.Context(), durable("near"), make([]byte, 1<<20)); err == nil || !strings.Contains(err.Error(), "at most") {
		t.Errorf("a message that is too large: %v", err)
	}
}

func (f *fleet) expectRelay(from, to *member) {
	f.Helper()
	socket := actor.ID{Kind: "socket", Key: to.name + "1"}
	f.check(from.Send(actor.ID{}, actor.ID{Kind: "session", Key: from.name + "1"}, relay{socket, "hello"}))
	f.await("the session's message", func() bool { return len(to.socket) == 1 })
	f.check(from.Send(actor.ID{}, socket, transport.Packet{Data: []byte("shot"), Reliable: true}))
	f.await("the packet", func() bool { return len(to.socket) == 2 })
	if text, packet := <-to.socket, (<-to.socket).(transport.Packet); text != "hello" || string(packet.Data) != "shot" || !packet.Reliable {
		f.Errorf("relayed %v and %v", text, packet)
	}
}

func TestANodeThatCannotRenewIsExpelledAndRejoins(t *testing.T) {
	f, nodes := newFleet(t, 3)
	const pinned = 20 // too few for any to be handed over beforehand
	lost, session := nodes[0], actor.ID{Kind: "session", Key: nodes[0].name + "1"}
	for key := range pinned {
		f.ask(lost, durable(key), keep{})
	}
	f.ask(lost, session, add{7})
	f.ask(nodes[1], durable(0), add{1})

	lost.store.cut.Store(true)
	f.check(lost.Send(actor.ID{}, durable(0), add{1000})) // It is taken, and can never be committed.
	f.await("the node to stop", func() bool { return !lost.Ready() })
	turns := lost.Stats().Turns
	f.check(lost.Send(actor.ID{}, durable(1), add{1}))
	held := func(m *member) int { return m.Stats().Held }
	f.await("its actors to be adopted", func() bool { return held(nodes[1])+held(nodes[2]) == pinned && f.starts.Load() > 2*pinned })
	if held(nodes[1]) == 0 || held(nodes[2]) == 0 || lost.Stats().Turns != turns {
		t.Errorf("adopted %d and %d; %d turns with no lease", held(nodes[1]), held(nodes[2]), lost.Stats().Turns-turns)
	}
	f.expectRelay(lost, nodes[1])
	f.expectRelay(nodes[2], lost)
	f.ask(nodes[1], durable(0), add{1})

	lost.store.cut.Store(false)
	f.await("it to rejoin, and its write to be refused", func() bool { return lost.Ready() && lost.Stats().Fenced == 1 })
	if r := f.ask(lost, durable(0), add{}); r.Total != 2 {
		t.Errorf("the superseded copy's write counted: %+v", r)
	}
	if r := f.ask(lost, durable(1), add{}); r.Total != 1 {
		t.Errorf("mail that waited did not follow its actor: %+v", r)
	}
	if r := f.ask(nodes[2], session, add{}); r.Total != 7 {
		t.Errorf("the session is %+v", r)
	}
}

func TestADatabaseRestartRestartsNoActor(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{})
	f, nodes := fleetOn(t, server, 3)
	for key, m := range nodes {
		f.ask(m, durable(key), keep{})
	}
	f.check(server.Crash())
	lapse := time.Now().Add(cluster.Lease)
	var calls sync.WaitGroup
	for key := range nodes {
		calls.Go(func() {
			if r := f.ask(nodes[(key+1)%3], durable(key), add{1}); r.Total != 1 || time.Now().Before(lapse) {
				t.Errorf("actor %d answered %+v, %v after the outage", key, r, time.Since(lapse))
			}
		})
	}
	f.await("every lease to lapse", func() bool { return time.Now().After(lapse) && !slices.ContainsFunc(nodes, (*member).Ready) })
	f.expectRelay(nodes[0], nodes[1])
	f.check(server.Start())
	calls.Wait()
	if f.starts.Load() != 4 {
		t.Errorf("3 actors and a session started %d times", f.starts.Load())
	}
}

func TestDrainLosesNothing(t *testing.T) {
	f, nodes := newFleet(t, 3)
	const pinned, rounds = 30, 40
	leaving := nodes[0]
	for key := range pinned {
		f.ask(leaving, durable(key), keep{})
		f.ask(leaving, volatile(key), add{})
	}
	f.ask(leaving, durable("timed"), tick{1})
	var work sync.WaitGroup
	for key := range pinned / 2 { // The rest must start again with no mail.
		work.Go(func() {
			for range rounds {
				if _, err := nodes[key%3].Call(t.Context(), durable(key), add{1}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	work.Go(func() {
		for notice, err := range nodes[1].Observe(t.Context(), durable(0)) {
			if err == nil && notice.(report).Total == rounds && notice.(report).Node != leaving.number {
				return
			}
		}
	})
	f.check(leaving.Drain(t.Context()))
	if r := f.ask(leaving, durable("new"), add{}); r.Node == leaving.number || leaving.Ready() {
		t.Errorf("a draining node took %+v", r)
	}
	work.Wait()
	f.await("every actor to be elsewhere", func() bool {
		return leaving.Stats().Actors == 0 && nodes[1].Stats().Held+nodes[2].Stats().Held == pinned+2 && len(f.ticked) == 1
	})
	f.check(leaving.Close())
	for key := range pinned / 2 {
		if r := f.ask(nodes[1], durable(key), add{}); r.Total != rounds {
			t.Errorf("actor %d is %+v", key, r)
		}
	}
}

func TestANewNodeTakesLoad(t *testing.T) {
	f, nodes := newFleet(t, 1)
	const actors = 6 * cluster.PlaceSlack
	for key := range actors {
		f.check(nodes[0].Send(actor.ID{}, durable(key), keep{}))
	}
	f.await("the load to be known", func() bool { return nodes[0].Members()[0].Load == actors })
	fresh := f.start()
	f.await("some actors to move", func() bool { return fresh.Stats().Held > 0 })
	if moved := fresh.Stats().Held; moved > actors/4 {
		t.Errorf("%d actors moved at once", moved)
	}
	if r := f.ask(nodes[0], durable("new"), add{}); r.Node != fresh.number {
		t.Errorf("the loaded node took %+v", r)
	}
	// Both find each actor, whether it has moved or not.
	for key := range 20 {
		if a, b := f.ask(nodes[0], durable(key), add{1}), f.ask(fresh, durable(key), add{1}); a.Total != 1 || b.Total != 2 {
			t.Errorf("actor %d is %+v and %+v", key, a, b)
		}
	}
}
