package world

import (
	"cmp"
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// team is one fireteam's part in an instance, for one mission.
type team struct {
	Number   sensor.Team `json:"number"`
	Fireteam string      `json:"fireteam"`
	Activity string      `json:"activity"`
	Mission  string      `json:"mission"`
	Moved    time.Time   `json:"moved,omitzero"`
	Seats    []*seat     `json:"seats"`

	// waiting is since when a member has had no seat to play in, or zero.
	waiting time.Time
}

type seat struct {
	Player    schema.Player   `json:"player"`
	Name      string          `json:"name"`
	Character *mail.Character `json:"character,omitempty"`
	Watching  bool            `json:"watching,omitempty"`
	Trusted   bool            `json:"trusted,omitempty"`
	Lingering bool            `json:"lingering,omitempty"`

	// A player has no avatar until they have Entered, which takes their
	// station's word that it is ready. The rest says where the avatar appears.
	Entered bool         `json:"entered,omitempty"`
	Entry   schema.Place `json:"entry,omitempty"`
	Moved   bool         `json:"moved,omitempty"`
	At      fixed.Vec3   `json:"at,omitzero"`

	// The rest is learned from the station, and lost with the activation.
	link    mail.Link
	fitness wire.Fitness
	signer  signer
	standing

	// barred is set for a player who has failed an audit here.
	barred bool

	// departed is set while the player looks back from the next bubble.
	departed bool

	// A dedicated host was last seen at a time, and is spare once players could host.
	seen  time.Time
	spare bool
}

func (s *seat) present() bool { return s != nil && !s.link.Session.IsZero() }

func (s *seat) enter(at fixed.Vec3) {
	s.Entered = true
	if s.Moved {
		s.At = cmp.Or(s.At, at)
		s.Moved = s.At != fixed.Vec3{}
	}
}

func (s *seat) view(team sensor.Team) wire.Seat {
	view := wire.Seat{Player: s.Player, Name: s.Name, Team: team, Watching: !s.Entered, Trusted: s.Trusted, Entry: s.Entry, Moved: s.Moved, At: s.At}
	if s.present() {
		view.Station, view.Escorted = s.link.Station, s.escorted()
	}
	return view
}

// update makes the seat the one that is wanted.
func (s *seat) update(wanted mail.Seat) {
	if wanted.Character != nil {
		s.Character = wanted.Character
	}
	s.departed = wanted.Watching && (s.departed || s.Entered)
	s.Name, s.Watching, s.Lingering = wanted.Name, wanted.Watching, wanted.Lingering
	if s.Entered = s.Entered && !s.Watching; !s.Entered {
		s.Entry, s.Moved, s.At = wanted.Entry, wanted.Moved, wanted.At
		// A station that has been watching is ready, unless it has yet to say where its player stood.
		s.Entered = s.playing() && s.present() && !s.Moved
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
	for seat := range in.stations {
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

// receiveBooking gives a fireteam the seats that it asks for, as far as the hard limit allows.
func (in *instance) receiveBooking(t *actor.Turn, fireteam actor.ID, m mail.Booking) {
	s := &in.state
	answer := mail.Booked{Serial: m.Serial}
	held := in.team(func(team *team) bool { return team.Fireteam == fireteam.Key })
	switch {
	case len(m.Seats) == 0:
		in.release(held)
	case s.Closed:
		answer.Full = true
	default:
		if in.bubble == nil {
			s.Content, s.Bubble = m.Content, m.Bubble
			if err := in.load(); err != nil {
				panic(err) // ends this activation alone, and the fireteam asks again
			}
		}
		team := in.enrol(held, fireteam.Key, m)
		if excess := in.reseat(team, m.Seats); excess > 0 {
			if in.makeRoom(t, team, excess) || in.holdOn(t.Now, team, m.Seats) {
				return // the fireteam asks again, by when others may have gone
			}
			answer.Full = true
		} else {
			team.waiting = time.Time{}
		}
	}
	t.Send(fireteam, answer)
}

func (in *instance) release(gone *team) {
	if gone != nil {
		in.state.Teams = slices.DeleteFunc(in.state.Teams, func(team *team) bool { return team == gone })
		in.unsaved, in.untold = true, true
	}
}

// enrol returns a fireteam's team. A new mission gets a new number, so that no
// host takes the last mission's sensors for its own.
func (in *instance) enrol(held *team, fireteam string, m mail.Booking) *team {
	s := &in.state
	if held == nil {
		held = &team{Fireteam: fireteam}
		s.Teams = append(s.Teams, held)
	}
	if held.Mission != m.Mission {
		for s.LastTeam++; s.LastTeam == sensor.Everyone || in.team(func(t *team) bool { return t.Number == s.LastTeam }) != nil; {
			s.LastTeam++
		}
		held.Number, held.Activity, held.Mission = s.LastTeam, m.Activity, m.Mission
		in.unsaved, in.untold = true, true
	}
	held.Moved = m.Moved
	return held
}

// reseat gives a team the seats that it wants. If that would pass the hard
// limit it adds none, and returns by how many.
func (in *instance) reseat(held *team, wanted []mail.Seat) (excess int) {
	others := in.count(anySeat) - len(held.Seats)
	if in.bubble.Public && others > 0 {
		excess = others + len(wanted) - in.hardLimit()
	}
	var seats []*seat
	for _, w := range wanted {
		s := in.seat(w.Player)
		switch {
		case s == nil && excess > 0:
			continue
		case s == nil:
			s = &seat{Player: w.Player}
		case !slices.Contains(held.Seats, s):
			in.unseat(s) // the player has changed fireteam, and the old one has yet to say so
			s = &seat{Player: w.Player}
		}
		before := *s
		s.update(w)
		in.untold = in.untold || s.view(0) != before.view(0) || s.playing() != before.playing()
		in.unbriefed = in.unbriefed || s.Character != before.Character
		seats = append(seats, s)
	}
	in.untold = in.untold || !slices.Equal(seats, held.Seats)
	in.unsaved = in.unsaved || in.untold
	if held.Seats = seats; len(seats) == 0 {
		in.release(held)
	}
	return excess
}

func (in *instance) unseat(gone *seat) {
	team := in.team(func(team *team) bool { return slices.Contains(team.Seats, gone) })
	if team.Seats = slices.DeleteFunc(team.Seats, func(s *seat) bool { return s == gone }); len(team.Seats) == 0 {
		in.release(team)
	}
}
