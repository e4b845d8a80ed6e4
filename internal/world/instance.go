package world

import (
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/record"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// instance is the actor for one running copy of a bubble. It owns the seats,
// elects the host, and stands between that host and the activities that have
// sensors here: only the reigning host's reports get through.
type instance struct {
	id     wire.Instance
	games  *catalog.Catalog
	bubble *content.Bubble // nil until the first booking
	input  *schema.Table   // nil for a game that has none
	state  instanceState

	unsaved   bool // state has changed
	untold    bool // the roster has changed
	unbriefed bool // only what the bubble's script sees has changed
	roster    mail.Roster

	// orders and ambient are the two sides of the talk with a public bubble's own activity.
	orders  orders
	ambient mail.Progress

	election  election
	crowding  crowding
	hiring    hiring
	oversight oversight
	forgetAt  time.Time
}

type instanceState struct {
	Content   string      `json:"content"`
	Bubble    string      `json:"bubble"`
	Teams     []*team     `json:"teams"`
	Dedicated []*seat     `json:"dedicated,omitempty"`
	LastTeam  sensor.Team `json:"lastTeam"`

	// Serial numbers the orders to the bubble's own activity. Closed is set once
	// the last player has gone, and that activity is being told.
	Serial uint32 `json:"serial,omitempty"`
	Closed bool   `json:"closed,omitempty"`

	// Reign rises with each election. Station is the run of the host's game
	// that was elected: no other has its world.
	Reign   wire.Reign    `json:"reign"`
	Host    schema.Player `json:"host"`
	Station wire.Station  `json:"station"`
	Giver   schema.Player `json:"giver,omitempty"`

	Audit auditState `json:"audit,omitzero"`
}

func (in *instance) Start(t *actor.Turn, journal [][]byte) error {
	if err := record.Load(journal, &in.state); err != nil || len(journal) == 0 {
		return err
	}
	if err := in.load(); err != nil {
		return err
	}
	in.election, in.unbriefed = election{elected: t.Now, lenientUntil: t.Now.Add(recoverFor)}, true
	if in.state.Audit.Key != nil {
		in.tellAuditor(t, false)
	}
	in.settle(t)
	return nil
}

func (in *instance) load() error {
	edition, err := in.games.Edition(in.state.Content)
	if err == nil {
		in.bubble = edition.Bubbles[in.state.Bubble]
		if inputs := edition.Schema.Inputs; len(inputs) > 0 {
			in.input = inputs[0]
		}
		in.loadAudit(edition)
	}
	return err
}

func (in *instance) Receive(t *actor.Turn, from actor.ID, message any) {
	switch m := message.(type) {
	case mail.Booking:
		in.receiveBooking(t, from, m)
	case mail.FromStation:
		in.fromStation(t, m)
	case mail.Moving:
		in.excuse(t.Now, m.Player)
	case *wire.Auth:
		in.toHost(t, from, m)
	case mail.Passage:
		in.askPassage(t, from, m)
	case mail.Refusal:
		in.refused(t, m)
	case mail.Hired:
		in.hired(m)
	case mail.Survey:
		t.Send(from, in.survey())
	case mail.Locate:
		t.Send(from, in.locate())
	case mail.Findings:
		in.receiveFindings(t, m)
	case mail.Progress:
		in.progress(t, from, m)
	}
	in.settle(t)
}

func (in *instance) Wake(t *actor.Turn) {
	in.orders.repeat(t)
	in.settle(t)
}

// settle ends each turn: it reviews the host, then commits and announces any change.
func (in *instance) settle(t *actor.Turn) {
	s := &in.state
	if in.bubble == nil {
		t.Stop()
		return
	}
	reign := s.Reign
	in.deposeCheat(t)
	in.review(t)
	if len(s.Teams) == 0 && !s.Closed {
		s.Closed, in.unsaved, in.unbriefed = true, true, true
	}
	in.noteReign(t)
	in.hire(t)
	if in.bubble.Public {
		in.balance(t)
		in.takeCensus(t)
	}
	if (in.untold || in.unbriefed) && in.scripted() {
		s.Serial++
		in.unsaved = true
		in.orders.replace(t, []actor.Envelope{{To: in.activity(sensor.Everyone), Message: in.mission()}})
	}
	if s.Closed && len(s.Dedicated) == 0 && in.mayGo(t) {
		t.Erase()
		t.Stop()
		return
	}
	if in.orderRoster(); in.unsaved {
		record.Save(t, s)
		t.Pin()
	}
	if in.untold {
		in.announce(t)
	}
	if s.Reign != reign {
		in.attach(t, nil)
	}
	in.unsaved, in.untold, in.unbriefed = false, false, false
}

// mayGo reports whether a closed instance can be forgotten. A public one stays
// a while, to turn away those whom its directory had already sent.
func (in *instance) mayGo(t *actor.Turn) bool {
	if in.forgetAt.IsZero() && in.bubble.Public {
		in.forgetAt = t.Now.Add(censusEvery)
	}
	if t.Now.Before(in.forgetAt) {
		t.WakeAt(in.forgetAt)
		return false
	}
	return !in.scripted() || in.ambient.Serial == in.state.Serial
}

func (in *instance) scripted() bool { return in.bubble.Script != "" }

// teams returns the numbers of the activities that have sensors here.
func (in *instance) teams() (numbers []sensor.Team) {
	if in.scripted() {
		numbers = append(numbers, sensor.Everyone)
	}
	for _, team := range in.state.Teams {
		numbers = append(numbers, team.Number)
	}
	return numbers
}

// activity returns the address of a team's activity, or nobody's.
func (in *instance) activity(number sensor.Team) actor.ID {
	if number == sensor.Everyone && in.scripted() {
		return mail.BubbleActivity(in.id)
	}
	if team := in.team(func(team *team) bool { return team.Number == number }); team != nil {
		return mail.Activity(team.Mission)
	}
	return actor.ID{}
}

// mission is the order for the bubble's own activity.
func (in *instance) mission() mail.Mission {
	s := &in.state
	mission := mail.Mission{
		Serial: s.Serial, Content: s.Content, Bubble: s.Bubble, Over: s.Closed,
		Instances: []wire.Location{{Bubble: s.Bubble, Instance: in.id}},
	}
	for team, seat := range in.seats {
		if seat.playing() {
			mission.Members = append(mission.Members, mail.Member{
				Player: seat.Player, Name: seat.Name, Bubble: s.Bubble, Session: seat.link.Session, Character: seat.Character,
				Activity: team.Activity, Mission: team.Mission,
			})
		}
	}
	return mission
}

func (in *instance) progress(t *actor.Turn, activity actor.ID, p mail.Progress) {
	if in.ambient = p; p.Serial == 0 {
		in.orders.reopen(t, activity)
	} else if p.Serial == in.state.Serial {
		in.orders.close(activity)
	}
}

func (in *instance) fromStation(t *actor.Turn, m mail.FromStation) {
	if seal, ok := m.Message.(*wire.Seal); ok {
		in.passSeal(t, m, seal)
		return
	}
	seat := in.seat(m.Player)
	if seat == nil || m.Link.Login < seat.link.Login {
		return
	}
	if attend, ok := m.Message.(*wire.Attend); ok {
		in.attend(t, seat, m.Link, attend)
		return
	}
	if m.Link != seat.link {
		return
	}
	original := m
	switch m := m.Message.(type) {
	case nil:
		seat.link.Session, in.untold = actor.ID{}, true
	case *wire.Report:
		if in.reigns(seat, m.Reign) && in.tap(t, original, m) {
			t.Send(in.activity(m.Team), m)
		}
	case *wire.Complaint:
		if m.Reign == in.state.Reign && seat.Player != in.state.Host {
			in.complain(t, seat, m.Silence.Duration())
		}
	case *wire.Passage:
		in.answerPassage(t, seat, m)
	case *wire.Probe:
		if in.reigns(seat, m.Reign) {
			in.election.probe = probe{answered: t.Now}
		}
	case *wire.Grievance, *wire.Escort, *wire.Mark:
		in.fromEscort(t, seat, m)
	}
}

// reigns reports whether a seat's station is the host, in the reign that it claims.
func (in *instance) reigns(seat *seat, reign wire.Reign) bool {
	s := &in.state
	return seat.present() && seat.Player == s.Host && seat.link.Station == s.Station && reign == s.Reign
}

func (in *instance) attend(t *actor.Turn, seat *seat, link mail.Link, m *wire.Attend) {
	seat.fitness = m.Fitness
	if !seat.Entered && !seat.Watching {
		seat.enter(m.At)
		in.unsaved, in.untold = true, true
	}
	if seat.signer.rekey(t.Now, m, link != seat.link) && in.audited() {
		in.untold = true
	}
	if link != seat.link {
		seat.link, in.untold = link, true
		in.checkReturn(seat, m)
	} else if !in.untold && m.Roster != in.roster.Roster.Serial {
		t.Send(link.Session, in.roster)
	}
	if in.reigns(seat, m.Reign) {
		in.attach(t, m.Held)
	}
}

// attach tells each activity who hosts, and what that host holds.
func (in *instance) attach(t *actor.Turn, held []wire.Held) {
	s := &in.state
	for _, number := range in.teams() {
		hosting := mail.Hosting{Instance: in.id, Bubble: s.Bubble, Reign: s.Reign, Host: s.Host, Barred: s.Audit.Barred}
		if i := slices.IndexFunc(held, func(h wire.Held) bool { return h.Team == number }); i >= 0 {
			hosting.Held = held[i].Serial
		}
		t.Send(in.activity(number), hosting)
	}
}

func (in *instance) toHost(t *actor.Turn, activity actor.ID, m *wire.Auth) {
	host := in.seat(in.state.Host)
	if !in.reigns(host, m.Reign) {
		return
	}
	addressed := *m
	addressed.Instance = in.id
	if team := in.team(func(team *team) bool { return team.Mission == activity.Key }); team != nil {
		addressed.Team = team.Number
	} else if activity != in.activity(sensor.Everyone) {
		return
	}
	in.stampAuth(t.Now, &addressed)
	t.Send(host.link.Session, &addressed)
}

// announce sends every station the roster.
func (in *instance) announce(t *actor.Turn) {
	s := &in.state
	// The serial is random so that it differs from those of an earlier activation.
	roster := &wire.Roster{Instance: in.id, Serial: t.Rand.Uint32() | 1, Reign: s.Reign, Host: s.Host, Giver: s.Giver, Teams: in.teams()}
	var sessions []actor.ID
	for team, seat := range in.seats {
		roster.Seats, sessions = append(roster.Seats, in.view(seat, team.Number)), append(sessions, seat.link.Session)
	}
	for _, seat := range s.Dedicated {
		roster.Seats, sessions = append(roster.Seats, in.view(seat, sensor.Everyone)), append(sessions, seat.link.Session)
	}
	in.stampRoster(roster)
	in.roster = mail.Roster{Roster: roster, Sessions: sessions}
	for _, session := range sessions {
		t.Send(session, in.roster)
	}
}
