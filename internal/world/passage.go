package world

import (
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
)

// A station says that its player has reached an exit, and the fireteam believes
// it once the host agrees. Nobody on the way remembers the question: the station
// repeats itself until it has crossed.

// askPassageEvery is the least time between two questions about one player.
const askPassageEvery = 50 * time.Millisecond

// crossing is a member's claim to have reached an exit.
type crossing struct {
	exit    uint16 // zero if they make none
	asked   time.Time
	granted bool
}

// claimExit has the instance that a member is in check their claim.
func (f *fireteam) claimExit(t *actor.Turn, m *member, exit uint16) {
	c := &m.crossing
	c.exit, c.granted = exit, c.granted && c.exit == exit
	if exit != 0 && !c.granted && t.Now.Sub(c.asked) >= askPassageEvery {
		c.asked = t.Now
		t.Send(mail.Instance(f.location(m.Bubble).Instance), mail.Passage{Player: m.Player, Exit: exit})
	}
}

func (f *fireteam) grantPassage(instance actor.ID, p mail.Passage) {
	if m := f.member(p.Player); m != nil && p.Exit != 0 && p.Exit == m.crossing.exit && instance == mail.Instance(f.location(m.Bubble).Instance) {
		m.crossing.granted = true
	}
}

// askPassage puts a fireteam's question to the host, unless it is about the host.
func (in *instance) askPassage(t *actor.Turn, fireteam actor.ID, p mail.Passage) {
	switch host := in.seat(in.state.Host); {
	case !in.reigns(host, in.state.Reign):
	case host.Player == p.Player:
		t.Send(fireteam, p)
	default:
		t.Send(host.link.Session, &wire.Passage{Instance: in.id, Reign: in.state.Reign, Player: p.Player, Exit: p.Exit})
	}
}

func (in *instance) answerPassage(t *actor.Turn, from *seat, m *wire.Passage) {
	traveller := in.seat(m.Player)
	if team := in.team(func(team *team) bool { return slices.Contains(team.Seats, traveller) }); team != nil && in.reigns(from, m.Reign) {
		t.Send(mail.Fireteam(team.Fireteam), mail.Passage{Player: m.Player, Exit: m.Exit})
	}
}
