package world

import (
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/record"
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
	games   *catalog.Catalog
	edition *catalog.Edition // the mission's
	state   fireteamState

	changed  bool
	orders   orders
	goodbyes map[actor.ID]uint32 // the serial of each order that says one
	searches []search
	muster   *muster
}

type fireteamState struct {
	// Members are in the order that they joined.
	Members []*member `json:"members"`

	// Kicked are the last players to be removed. They need an invitation to come back.
	Kicked []schema.Player `json:"kicked,omitempty"`

	// Runs counts the activities started, of which Mission is the last.
	Runs    uint32   `json:"runs"`
	Mission *mission `json:"mission,omitempty"`

	// Wave is that of the Start that made the fireteam, if a queue did.
	Wave string `json:"wave,omitempty"`

	// Instances are the fireteam's own, one for each bubble that a member is in or near.
	Instances []wire.Location `json:"instances,omitempty"`

	// Serial numbers the fireteam's orders. Ended are the activities that it has
	// left, and Booked the instances where it may have seats. Each stays until it
	// has answered an order that says goodbye.
	Serial uint32          `json:"serial"`
	Ended  []string        `json:"ended,omitempty"`
	Booked []wire.Location `json:"booked,omitempty"`
}

type member struct {
	Player schema.Player `json:"player"`
	Name   string        `json:"name"`
	whereabouts
	MovedAt time.Time `json:"movedAt,omitzero"`

	// Played is the member's last Play, so that a repeat starts nothing.
	Played request `json:"played,omitzero"`

	Summons *summons `json:"summons,omitempty"`

	link      mail.Link
	character *mail.Character
	shuns     []schema.Player
	heard     time.Time
	awaySince time.Time
}

type request struct {
	Station wire.Station `json:"station"`
	Number  uint32       `json:"number"`
}

type mission struct {
	Key        string           `json:"key"`
	Content    string           `json:"content"`
	Activity   string           `json:"activity"`
	Checkpoint *mail.Checkpoint `json:"checkpoint,omitempty"`

	// The rest is the activity's word.
	Outcome  wire.Outcome `json:"outcome,omitempty"`
	Error    string       `json:"error,omitempty"`
	Unlocked []string     `json:"unlocked,omitempty"`
	Rallies  uint32       `json:"rallies,omitempty"`
}

func (m *member) away() bool { return m.link.Session.IsZero() }

func (f *fireteam) Start(t *actor.Turn, journal [][]byte) (err error) {
	if err = record.Load(journal, &f.state); err != nil || len(journal) == 0 {
		return err
	}
	if f.state.Mission != nil {
		if f.edition, err = f.games.Edition(f.state.Mission.Content); err != nil {
			return err
		}
	}
	// Links are not stored: each player says whether they still have one.
	for _, m := range f.state.Members {
		if m.awaySince = t.Now; m.Summons == nil {
			t.Send(mail.Player(m.Player), mail.Membership{Member: true})
		}
	}
	f.changed = true
	f.publish(t)
	return nil
}

func (f *fireteam) Receive(t *actor.Turn, from actor.ID, message any) {
	switch m := message.(type) {
	case mail.Presence:
		f.presence(t, m)
	case mail.Quit:
		f.remove(m.Player)
	case mail.Travel:
		f.travel(t, f.member(m.Player), m.Travel)
	case mail.Passage:
		f.grantPassage(from, m)
	case mail.Progress:
		f.progress(t, from, m)
	case mail.Booked:
		f.booked(t, from, m)
	case mail.Move:
		f.move(t, from, m)
	case mail.Found:
		f.found(t, from, m)
	case mail.Locate:
		t.Send(from, f.locate(m.Player))
	case mail.RollCall:
		f.answerRollCall(t, from)
	case mail.Start:
		f.callRoll(t, from, m)
	case mail.Launch:
		t.Send(from, f.launch(t, m))
	case mail.Retake:
		t.Send(from, mail.Retaken{Refusal: f.retake(t, m)})
	case mail.Here:
		f.hear(from, m)
	}
	f.publish(t)
}

func (f *fireteam) Wake(t *actor.Turn) {
	for _, m := range slices.Clone(f.state.Members) {
		if !m.away() && t.Now.Sub(m.heard) >= linkLasts {
			f.setLink(t, m, mail.Link{Login: m.link.Login})
		}
		if m.away() && !t.Now.Before(f.dropTime(m)) {
			f.dismiss(t, m.Player)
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

// leader returns the member of longest standing who is connected, or else the first.
func (f *fireteam) leader() *member {
	return f.state.Members[max(slices.IndexFunc(f.state.Members, func(m *member) bool { return !m.away() }), 0)]
}

// update takes in what a member's actor says of them.
func (f *fireteam) update(t *actor.Turn, m *member, p mail.Presence) {
	m.shuns = p.Shuns
	if m.character == nil || p.Character.Serial > m.character.Serial {
		m.character, f.changed = p.Character, true
	}
	if m.MovedAt.After(p.Moved) {
		t.Send(mail.Player(m.Player), mail.Moved{At: m.MovedAt})
	}
	if m.heard = t.Now; m.Summons != nil {
		m.Summons, f.changed = nil, true
	}
	if p.Link != m.link && (p.Link.Login == 0 || p.Link.Login >= m.link.Login) {
		f.setLink(t, m, p.Link)
	}
	if !m.away() {
		m.Name = p.Name
	}
}

func (f *fireteam) setLink(t *actor.Turn, m *member, link mail.Link) {
	if m.away() && link.Session.IsZero() {
		// Still away, as their actor says whenever a reward wakes it. That must not hold their seat for longer.
		m.link.Login = max(m.link.Login, link.Login)
		return
	}
	if f.deserted() {
		// Time spent with nobody here counts against nobody's seat.
		for _, other := range f.state.Members {
			other.awaySince = t.Now
		}
	}
	m.link, m.awaySince, f.changed = link, t.Now, true
	if m.away() {
		m.whereabouts = whereabouts{Bubble: m.Bubble, Entry: m.Entry}
	}
}

// remind repeats what is otherwise said only once: the fireteam's word to a
// member, and the activity's to the fireteam.
func (f *fireteam) remind(t *actor.Turn, m *member) {
	if f.changed {
		return // publish is about to
	}
	t.Send(m.link.Session, f.view(t.Self.Key, m))
	f.announce(t)
	if mission := f.state.Mission; mission != nil && mission.Outcome == wire.Running {
		f.orders.reopen(t, mail.Activity(mission.Key))
	}
}

// dismiss removes a member who has not asked to go.
func (f *fireteam) dismiss(t *actor.Turn, player schema.Player) {
	t.Send(mail.Player(player), mail.Membership{})
	f.remove(player)
}

func (f *fireteam) remove(player schema.Player) {
	gone := f.member(player)
	if gone == nil {
		return
	}
	f.state.Members, f.changed = slices.DeleteFunc(f.state.Members, func(m *member) bool { return m == gone }), true
	if len(f.state.Members) == 0 {
		f.endMission()
	}
}

func (f *fireteam) endMission() {
	s := &f.state
	if s.Mission != nil {
		s.Ended = append(s.Ended, s.Mission.Key)
	}
	s.Mission, s.Instances, f.searches, f.changed = nil, nil, nil, true
}

func (f *fireteam) progress(t *actor.Turn, activity actor.ID, p mail.Progress) {
	if m := f.state.Mission; m != nil && m.Key == activity.Key {
		if p.Rallies > m.Rallies {
			f.rally(t, p.Rally)
		}
		if p.Outcome != m.Outcome || p.Rallies > m.Rallies || !slices.Equal(p.Unlocked, m.Unlocked) {
			m.Outcome, m.Error, m.Unlocked, m.Rallies, f.changed = p.Outcome, p.Error, p.Unlocked, p.Rallies, true
		}
	}
	switch p.Serial {
	case 0:
		f.orders.reopen(t, activity)
	case f.serialFor(activity):
		f.orders.close(activity)
		f.forget(t, activity)
	}
}

func (f *fireteam) booked(t *actor.Turn, instance actor.ID, m mail.Booked) {
	if m.Serial != f.serialFor(instance) {
		return
	}
	// The order stays open while a full instance is the fireteam's own, so that
	// the question is put again if the search for another comes to nothing.
	if m.Full && slices.ContainsFunc(f.state.Instances, func(l wire.Location) bool { return mail.Instance(l.Instance) == instance }) {
		f.move(t, instance, mail.Move{Needed: true})
		return
	}
	f.orders.close(instance)
	f.forget(t, instance)
}
