package dispatch

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
)

// These tests hold a core at exact points of a commit. Package cluster tests it whole, in both runtimes.

type order = func(*actor.Turn)

// puppet carries out its messages, and its rig's orders when it starts and wakes.
type puppet struct{ *rig }

func (p puppet) Start(t *actor.Turn, _ [][]byte) error  { p.onStart(t); return nil }
func (p puppet) Wake(t *actor.Turn)                     { p.onWake(t) }
func (puppet) Receive(t *actor.Turn, _ actor.ID, m any) { m.(order)(t) }

type rig struct {
	*testing.T
	*Core
	onStart, onWake order
	sent            []any
}

var (
	dawn   = time.Unix(0, 0)
	alice  = actor.ID{Kind: "durable", Key: "alice"}
	mayfly = actor.ID{Kind: "volatile"}
)

func nothing(*actor.Turn) {}

func say(text string) order { return func(t *actor.Turn) { t.Send(mayfly, text) } }

func record(text string) order {
	return func(t *actor.Turn) { t.Append([]byte(text)); say(text)(t) }
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, onStart: nothing, onWake: nothing}
	newPuppet := func(string) actor.Actor { return puppet{r} }
	var err error
	if r.Core, err = New(dawn, Config{
		Kinds: []actor.Kind{{Name: "durable", Durable: true, New: newPuppet}, {Name: "volatile", New: newPuppet}},
		Route: func(_, _ actor.ID, message any) { r.sent = append(r.sent, message) },
	}); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *rig) tell(id actor.ID, o order) { r.Deliver(dawn, actor.ID{}, id, o) }
func (r *rig) load()                     { r.Claimed(dawn, make([]Claim, len(r.TakeClaims()))) }

func (r *rig) commit() {
	r.TakeWrites()
	r.Committed(dawn)
}

func (r *rig) expect(want ...any) {
	r.Helper()
	if !slices.Equal(r.sent, want) {
		r.Fatalf("sent %v, want %v", r.sent, want)
	}
	r.sent = nil
}

func TestMessagesWaitForExactlyTheWritesBeforeThem(t *testing.T) {
	r := newRig(t)
	r.tell(alice, say("clean"))
	r.expect()
	r.load()
	r.expect("clean")
	r.tell(alice, record("a"))
	r.TakeWrites()
	r.tell(alice, say("after a"))
	r.tell(alice, record("b"))
	r.tell(alice, say("after b"))
	r.tell(mayfly, say("bystander"))
	r.expect("bystander")
	r.Committed(dawn)
	r.expect("a", "after a")
	r.commit()
	r.expect("b", "after b")
}

func TestRefusalDropsLaterMessagesAndSparesTheSuccessor(t *testing.T) {
	r := newRig(t)
	r.tell(alice, record("a"))
	r.load()
	r.TakeWrites()[0].Refused = true
	r.tell(alice, record("b"))
	r.Committed(dawn)
	r.tell(alice, record("successor"))
	r.load()
	r.TakeWrites()[0].Refused = true
	r.Committed(dawn)
	r.expect("successor")
	if r.Active(alice) == nil || !r.Settled() {
		t.Error("the successor should be running, with nothing uncommitted")
	}
}

func TestNoClaimUntilTheStopIsDurable(t *testing.T) {
	r := newRig(t)
	r.tell(alice, record("a"))
	r.load()
	r.TakeWrites()
	r.tell(alice, func(t *actor.Turn) { t.Append(nil); t.Stop() })
	r.tell(alice, nothing)
	r.Committed(dawn)
	if r.TakeClaims() != nil {
		t.Fatal("claimed with a write outstanding")
	}
	r.commit()
	if r.TakeClaims() == nil {
		t.Fatal("the mail did not activate it again")
	}
}

func TestMailboxesAreBounded(t *testing.T) {
	r := newRig(t)
	for i := range MaxQueued/MaxMailbox + 1 {
		for range MaxMailbox + 1 {
			r.tell(actor.ID{Kind: "durable", Key: strconv.Itoa(i)}, nothing)
		}
	}
	if got, want := r.Stats().Dropped, uint64(MaxQueued/MaxMailbox+MaxMailbox+1); got != want {
		t.Errorf("dropped %d, want %d", got, want)
	}
	r.tell(mayfly, say("needs no mailbox"))
	r.expect("needs no mailbox")
	r.load()
	r.Advance(dawn.Add(IdleTimeout))
	r.commit()
	if left := r.Stats().Actors; left != 0 {
		t.Errorf("%d actors are left", left)
	}
}

func TestFullBacklogDropsMessagesAndDelaysAlarms(t *testing.T) {
	r := newRig(t)
	r.onWake = say("woke")
	r.tell(alice, func(t *actor.Turn) { t.Append(make([]byte, MaxBacklog)); t.WakeAt(t.Now) })
	r.load()
	r.tell(alice, say("dropped"))
	r.Advance(dawn)
	r.commit()
	r.tell(alice, say("room again"))
	r.Advance(dawn.Add(backlogPause))
	r.expect("room again", "woke")
}

func TestTotalBacklogIsBounded(t *testing.T) {
	r, half := newRig(t), make([]byte, MaxBacklog/2-recordWeight)
	for i := range 2*MaxTotalBacklog/MaxBacklog + 3 {
		r.tell(actor.ID{Kind: "durable", Key: strconv.Itoa(i)}, func(t *actor.Turn) { t.Append(half) })
	}
	r.load()
	if dropped := r.Stats().Dropped; dropped != 3 {
		t.Errorf("dropped %d", dropped)
	}
}

func TestMisusedJournalIsAFault(t *testing.T) {
	for id, size := range map[actor.ID]int{mayfly: 1, alice: MaxTurnBytes + 1} {
		r := newRig(t)
		r.tell(id, record(strings.Repeat("x", size)))
		r.load()
		r.commit()
		if stats := r.Stats(); stats.Faults != 1 || stats.Records != 0 || len(r.sent) > 0 {
			t.Errorf("%s: %+v", id, stats)
		}
	}
}

func TestActorsCannotSpin(t *testing.T) {
	r := newRig(t)
	r.onWake = func(t *actor.Turn) { say("woke")(t); t.WakeAt(t.Now.Add(-time.Hour)) }
	r.tell(mayfly, r.onWake)
	r.Advance(dawn)
	r.expect("woke", "woke")

	r = newRig(t)
	r.onStart = (*actor.Turn).Stop
	r.tell(mayfly, say("unheard"))
	if stats := r.Stats(); stats != (Stats{Turns: 1, Dropped: 1}) {
		t.Errorf("an actor that stops as it starts: %+v", stats)
	}
}

func TestKindsAreChecked(t *testing.T) {
	kind := actor.Kind{Name: "a", New: func(string) actor.Actor { return nil }}
	for _, config := range []Config{
		{Kinds: []actor.Kind{{New: kind.New}}},
		{Kinds: []actor.Kind{{Name: "a"}}},
		{Kinds: []actor.Kind{kind, kind}},
		{Kinds: []actor.Kind{kind}, Ports: map[string]Port{"a": func(_, _ actor.ID, _ any) {}}},
	} {
		if _, err := New(dawn, config); err == nil {
			t.Errorf("accepted %+v", config)
		}
	}
}
