package world

import (
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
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
	id    wire.Instance
	state instanceState

	unsaved bool // state has changed
	untold  bool // the roster has changed
	roster  mail.Roster

	// lenientUntil is when a host must be back by, after the node's own outage.
	lenientUntil time.Time
	probe        probe
}

type instanceState struct {
	Bubble   string      `json:"bubble"`
	Teams    []*team     `json:"teams"`
	LastTeam sensor.Team `json:"lastTeam"`

	// Reign rises with each election. Station is the run of the host's game
	// that was elected: no other has its world.
	Reign   wire.Reign    `json:"reign"`
	Host    schema.Player `json:"host"`
	Station wire.Station  `json:"station"`
	Giver   schema.Player `json:"giver,omitempty"`
}

// team is one fireteam's part in an instance.
type team struct {
	Number   sensor.Team `json:"number"`
	Fireteam string      `json:"fireteam"`
	Activity string      `json:"activity"`
	Seats    []*seat     `json:"seats"`
}

type seat struct {
	Player schema.Player `json:"player"`
	Name   string        `json:"name"`
	Entry  schema.Place  `json:"entry,omitempty"`

	// The rest is learned from the station, and lost with the activation.
	link    mail.Link
	fitness wire.Fitness
	standing
}

func (s *seat) present() bool { return s != nil && !s.link.Session.IsZero() }

func (in *instance) Start(t *actor.Turn, journal [][]byte) error {
	if len(journal) > 0 {
		in.lenientUntil = t.Now.Add(recoverFor)
		t.WakeAt(in.lenientUntil)
	}
	return record.Load(journal, &in.state)
}

func (in *instance) Receive(t *actor.Turn, from actor.ID, message any) {
	switch m := message.(type) {
	case mail.Booking:
		in.book(from.Key, m)
		in.settle(t)
		t.Send(from, mail.Booked{Serial: m.Serial})
		return
	case mail.FromStation:
		in.fromStation(t, m)
	case *wire.Auth:
		in.toHost(t, from.Key, m)
	}
	in.settle(t)
}

func (in *instance) Wake(t *actor.Turn) { in.settle(t) }

// settle ends each turn: it reviews the host, then commits and announces any change.
func (in *instance) settle(t *actor.Turn) {
	if len(in.state.Teams) == 0 {
		t.Erase()
		t.Stop()
		return
	}
	reign := in.state.Reign
	in.review(t)
	if in.unsaved {
		in.unsaved = false
		record.Save(t, &in.state)
		t.Pin()
	}
	if in.untold {
		in.untold = false
		in.announce(t)
	}
	if in.state.Reign != reign {
		in.attach(t, nil)
	}
}

func (in *instance) seats(yield func(*team, *seat) bool) {
	for _, team := range in.state.Teams {
		for _, seat := range team.Seats {
			if !yield(team, seat) {
				return
			}
		}
	}
}

func (in *instance) seat(player schema.Player) *seat {
	for _, seat := range in.seats {
		if seat.Player == player {
			return seat
		}
	}
	return nil
}

func (in *instance) team(matches func(*team) bool) *team {
	if i := slices.IndexFunc(in.state.Teams, matches); i >= 0 {
		return in.state.Teams[i]
	}
	return nil
}

// book gives a fireteam exactly the seats that it asks for.
func (in *instance) book(fireteam string, m mail.Booking) {
	s := &in.state
	held := in.team(func(team *team) bool { return team.Fireteam == fireteam })
	switch {
	case held == nil && len(m.Seats) == 0:
		return
	case len(m.Seats) == 0:
		s.Teams = slices.DeleteFunc(s.Teams, func(team *team) bool { return team == held })
		in.unsaved, in.untold = true, true
		return
	case held == nil:
		s.LastTeam++
		held = &team{Number: s.LastTeam, Fireteam: fireteam, Activity: m.Activity}
		s.Bubble, s.Teams = m.Bubble, append(s.Teams, held)
	}

	seats := make([]*seat, len(m.Seats))
	for i, wanted := range m.Seats {
		if seats[i] = in.seat(wanted.Player); seats[i] == nil {
			seats[i] = &seat{Player: wanted.Player, Name: wanted.Name, Entry: wanted.Entry}
		}
	}
	if !slices.Equal(seats, held.Seats) {
		held.Seats, in.unsaved, in.untold = seats, true, true
	}
}

func (in *instance) fromStation(t *actor.Turn, m mail.FromStation) {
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
	switch m := m.Message.(type) {
	case nil:
		seat.link.Session, in.untold = actor.ID{}, true
	case *wire.Report:
		team := in.team(func(team *team) bool { return team.Number == m.Team })
		if team != nil && in.reigns(seat, m.Reign) {
			t.Send(mail.Activity(team.Activity), m)
		}
	case *wire.Complaint:
		if m.Reign == in.state.Reign && seat.Player != in.state.Host {
			in.complain(t, seat, m.Silence.Duration())
		}
	case *wire.Probe:
		if in.reigns(seat, m.Reign) {
			in.probe = probe{answered: t.Now}
		}
	}
}

// reigns reports whether a seat's station is the host, in the reign that it claims.
func (in *instance) reigns(seat *seat, reign wire.Reign) bool {
	s := &in.state
	return seat.present() && seat.Player == s.Host && seat.link.Station == s.Station && reign == s.Reign
}

func (in *instance) attend(t *actor.Turn, seat *seat, link mail.Link, m *wire.Attend) {
	seat.fitness = m.Fitness
	if link != seat.link {
		seat.link, in.untold = link, true
	} else if m.Roster != in.roster.Roster.Serial {
		t.Send(link.Session, in.roster)
	}
	if in.reigns(seat, m.Reign) {
		in.attach(t, m.Held)
	}
}

// attach tells each activity who hosts, and what that host holds.
func (in *instance) attach(t *actor.Turn, held []wire.Held) {
	s := &in.state
	for _, team := range s.Teams {
		hosting := mail.Hosting{Instance: in.id, Bubble: s.Bubble, Reign: s.Reign, Host: s.Host}
		if i := slices.IndexFunc(held, func(h wire.Held) bool { return h.Team == team.Number }); i >= 0 {
			hosting.Held = held[i].Serial
		}
		t.Send(mail.Activity(team.Activity), hosting)
	}
}

func (in *instance) toHost(t *actor.Turn, activity string, m *wire.Auth) {
	team, host := in.team(func(team *team) bool { return team.Activity == activity }), in.seat(in.state.Host)
	if team != nil && in.reigns(host, m.Reign) {
		addressed := *m
		addressed.Instance, addressed.Team = in.id, team.Number
		t.Send(host.link.Session, &addressed)
	}
}

// announce sends every station the roster.
func (in *instance) announce(t *actor.Turn) {
	s := &in.state
	// The serial is random so that it differs from those of an earlier activation.
	roster := &wire.Roster{Instance: in.id, Serial: t.Rand.Uint32() | 1, Reign: s.Reign, Host: s.Host, Giver: s.Giver}
	var sessions []actor.ID
	for _, team := range s.Teams {
		roster.Teams = append(roster.Teams, team.Number)
	}
	for team, seat := range in.seats {
		entry := wire.Seat{Player: seat.Player, Name: seat.Name, Team: team.Number, Entry: seat.Entry}
		if seat.present() {
			entry.Station = seat.link.Station
		}
		roster.Seats, sessions = append(roster.Seats, entry), append(sessions, seat.link.Session)
	}
	in.roster = mail.Roster{Roster: roster, Sessions: sessions}
	for _, session := range sessions {
		t.Send(session, in.roster)
	}
}
