package world

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/record"
	"github.com/orrery/orrery/internal/suggest"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

const (
	// HoldSeat is how long a fireteam plays on without a member before it drops them.
	HoldSeat = time.Minute

	// HoldMission is how long a fireteam with nobody connected keeps its mission.
	HoldMission = 10 * time.Minute

	// linkLasts is how long a member counts as connected without a Presence,
	// which their session causes far more often. News of their going can be lost.
	linkLasts = 90 * time.Second
)

// fireteam is the actor for friends who play together. Each turn changes its
// state, and publish then tells everyone who depends on that state.
type fireteam struct {
	games *catalog.Catalog
	state fireteamState

	changed bool
	orders  orders
}

type fireteamState struct {
	// Members are in the order that they joined. The first is the leader.
	Members []*member `json:"members"`

	// Runs counts the activities started, of which Mission is the last.
	Runs    uint32   `json:"runs"`
	Mission *mission `json:"mission,omitempty"`

	// Instances are where the members have seats, one for each bubble.
	Instances []wire.Location `json:"instances,omitempty"`

	// Serial numbers the fireteam's orders. Ended and Vacated are the activities
	// and instances that it has left, until they answer that they know.
	Serial  uint32          `json:"serial"`
	Ended   []string        `json:"ended,omitempty"`
	Vacated []wire.Instance `json:"vacated,omitempty"`
}

type member struct {
	Player schema.Player `json:"player"`
	Name   string        `json:"name"`
	Bubble string        `json:"bubble"`

	// Played is the member's last Play, so that a repeat starts nothing.
	Played request `json:"played,omitzero"`

	link      mail.Link
	heard     time.Time
	awaySince time.Time
}

type request struct {
	Station wire.Station `json:"station"`
	Number  uint32       `json:"number"`
}

type mission struct {
	Key      string       `json:"key"`
	Content  string       `json:"content"`
	Activity string       `json:"activity"`
	Size     int          `json:"size"`
	Outcome  wire.Outcome `json:"outcome,omitempty"`
	Error    string       `json:"error,omitempty"`
}

func (m *member) away() bool { return m.link.Session.IsZero() }

func (f *fireteam) Start(t *actor.Turn, journal [][]byte) error {
	if err := record.Load(journal, &f.state); err != nil {
		return err
	}
	// Links are not stored: each player says whether they still have one.
	for _, m := range f.state.Members {
		m.awaySince = t.Now
		t.Send(mail.Player(m.Player), mail.Membership{Member: true})
	}
	if len(journal) > 0 {
		f.changed = true
		f.publish(t)
	}
	return nil
}

func (f *fireteam) Receive(t *actor.Turn, from actor.ID, message any) {
	switch m := message.(type) {
	case mail.Presence:
		f.presence(t, m)
	case mail.Quit:
		f.remove(func(who *member) bool { return who.Player == m.Player })
	case mail.Progress:
		f.progress(t, from, m)
	case mail.Booked:
		f.answered(t, from, m.Serial)
	}
	f.publish(t)
}

func (f *fireteam) Wake(t *actor.Turn) {
	for _, m := range slices.Clone(f.state.Members) {
		if !m.away() && t.Now.Sub(m.heard) >= linkLasts {
			m.link.Session, m.awaySince, f.changed = actor.ID{}, t.Now, true
		}
		if m.away() && !t.Now.Before(f.dropTime(m)) {
			t.Send(mail.Player(m.Player), mail.Membership{})
			f.remove(func(who *member) bool { return who == m })
		}
	}
	f.orders.repeat(t)
	f.publish(t)
}

// dropTime returns when a member who is away loses their place.
func (f *fireteam) dropTime(m *member) time.Time {
	if f.deserted() {
		return m.awaySince.Add(HoldMission)
	}
	return m.awaySince.Add(HoldSeat)
}

func (f *fireteam) deserted() bool {
	return !slices.ContainsFunc(f.state.Members, func(m *member) bool { return !m.away() })
}

func (f *fireteam) member(player schema.Player) *member {
	if i := slices.IndexFunc(f.state.Members, func(m *member) bool { return m.Player == player }); i >= 0 {
		return f.state.Members[i]
	}
	return nil
}

func (f *fireteam) presence(t *actor.Turn, p mail.Presence) {
	m, refusal := f.member(p.Player), ""
	switch {
	case p.Command.Verb == wire.Join:
		// The player's actor finishes a Join, and then sends their link.
		if refusal = f.admit(t, p); refusal == "" {
			t.Send(mail.Player(p.Player), mail.Membership{Member: true})
			return
		}
	case m == nil && (p.Command.Verb == 0 || len(f.state.Members) > 0):
		t.Send(mail.Player(p.Player), mail.Membership{})
		return
	case p.Command.Verb != 0:
		if m == nil {
			m = &member{Player: p.Player}
			f.state.Members = append(f.state.Members, m)
		}
		f.setLink(t, m, p)
		if p.Command.Verb == wire.Play {
			refusal = f.play(t, m, p.Command)
		}
	default:
		f.setLink(t, m, p)
		f.remind(t, m)
		return
	}
	// The station must learn of the change before it learns that it is done.
	f.publish(t)
	t.Send(p.Link.Session, &wire.Done{Number: p.Command.Number, Refusal: wire.Clip(refusal, wire.MaxText)})
}

// remind repeats what is otherwise said only once: the fireteam's word to a
// member, and the activity's to the fireteam.
func (f *fireteam) remind(t *actor.Turn, m *member) {
	if f.changed {
		return // publish is about to
	}
	t.Send(m.link.Session, f.view(t.Self.Key, m))
	if mission := f.state.Mission; mission != nil && mission.Outcome == wire.Running {
		f.orders.reopen(t, mail.Activity(mission.Key))
	}
}

func (f *fireteam) setLink(t *actor.Turn, m *member, p mail.Presence) {
	m.heard = t.Now
	if p.Link == m.link || p.Link.Login != 0 && p.Link.Login < m.link.Login {
		return
	}
	if f.deserted() {
		// Time spent with nobody here counts against nobody's seat.
		for _, other := range f.state.Members {
			other.awaySince = t.Now
		}
	}
	m.link, m.awaySince, f.changed = p.Link, t.Now, true
	if p.Name != "" {
		m.Name = p.Name
	}
}

func (f *fireteam) admit(t *actor.Turn, p mail.Presence) (refusal string) {
	mission := f.state.Mission
	switch {
	case f.member(p.Player) != nil:
		return ""
	case len(f.state.Members) == 0:
		return "there is no such fireteam: its players may all have left"
	case len(f.state.Members) >= content.MaxFireteam:
		return "that fireteam is full"
	case mission != nil && len(f.state.Members) >= mission.Size:
		return fmt.Sprintf("that fireteam is full: %q takes %d", mission.Activity, mission.Size)
	}
	leader := f.state.Members[0]
	f.state.Members = append(f.state.Members, &member{Player: p.Player, Name: p.Name, Bubble: leader.Bubble, awaySince: t.Now})
	f.changed = true
	return ""
}

// play starts an activity, in place of any that is running.
func (f *fireteam) play(t *actor.Turn, m *member, c wire.Command) (refusal string) {
	asked, name := request{m.link.Station, c.Number}, c.Argument
	edition := f.games.Current()
	activity, known := edition.Activities[name]
	switch {
	case m.Played == asked:
		return ""
	case !known:
		return fmt.Sprintf("the game has no activity %q%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(edition.Activities))))
	case m != f.leader():
		return fmt.Sprintf("only the fireteam's leader, %s, can start an activity", f.leader().Name)
	case len(f.state.Members) > activity.Fireteam:
		return fmt.Sprintf("%q takes %d players, and the fireteam has %d", name, activity.Fireteam, len(f.state.Members))
	}
	f.endMission()
	m.Played = asked
	f.state.Runs++
	f.state.Mission = &mission{
		Key:     fmt.Sprintf("%016x", t.Rand.Uint64()),
		Content: edition.Hash, Activity: name, Size: activity.Fireteam,
	}
	for _, m := range f.state.Members {
		m.Bubble = activity.Start
	}
	return ""
}

// leader returns the member of longest standing who is connected, or else the first.
func (f *fireteam) leader() *member {
	return f.state.Members[max(slices.IndexFunc(f.state.Members, func(m *member) bool { return !m.away() }), 0)]
}

func (f *fireteam) remove(gone func(*member) bool) {
	if !slices.ContainsFunc(f.state.Members, gone) {
		return
	}
	f.state.Members, f.changed = slices.DeleteFunc(f.state.Members, gone), true
	if len(f.state.Members) == 0 {
		f.endMission()
	}
}

func (f *fireteam) endMission() {
	if f.state.Mission != nil {
		f.state.Ended = append(f.state.Ended, f.state.Mission.Key)
	}
	f.state.Mission, f.changed = nil, true
	f.vacate(func(wire.Location) bool { return true })
}

func (f *fireteam) progress(t *actor.Turn, activity actor.ID, p mail.Progress) {
	if m := f.state.Mission; m != nil && m.Key == activity.Key && m.Outcome != p.Outcome {
		m.Outcome, m.Error, f.changed = p.Outcome, p.Error, true
	}
	if p.Serial == 0 {
		f.orders.reopen(t, activity)
	}
	f.answered(t, activity, p.Serial)
}
