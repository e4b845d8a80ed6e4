// Package player is the durable actor for one player: their characters, which
// fireteam they are in, and which of their links is the live one.
//
// It is a core, and knows the other actors only through package mail.
package player

import (
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/record"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// Kind returns the kind of the player actors.
func Kind() actor.Kind {
	return actor.Kind{Name: mail.PlayerKind, Durable: true, New: func(key string) actor.Actor {
		return &player{id: mail.PlayerOf(key)}
	}}
}

type player struct {
	id     schema.Player
	stored stored

	name   string
	link   mail.Link
	signIn int64 // by which the link came

	// joining is a Join that a fireteam has yet to answer.
	joining wire.Command

	// moved is stored by the player's fireteam, which repeats it if need be.
	moved time.Time

	// nextInvitation is when the player may next be shown one.
	nextInvitation time.Time
}

// stored is committed as one, so an effect and its receipt cannot come apart.
type stored struct {
	Fireteam string `json:"fireteam,omitempty"`

	// Serial rises with each change to Characters or Selected.
	Characters []*character `json:"characters"`
	Selected   uint8        `json:"selected,omitempty"`
	Serial     uint32       `json:"serial,omitempty"`

	Receipts receipts `json:"receipts,omitempty"`
	Awards   []string `json:"awards,omitempty"`
	Trusted  trusted  `json:"trusted,omitempty"`

	Bounds mail.Bounds `json:"bounds,omitzero"`

	// Purchases is the number of the last that was delivered.
	Purchases int64 `json:"purchases,omitempty"`

	Deleted bool `json:"deleted,omitempty"`
}

func (p *player) Start(_ *actor.Turn, journal [][]byte) error {
	p.stored = stored{Characters: []*character{{Name: firstCharacter}}, Serial: 1, Receipts: receipts{}}
	return record.Load(journal, &p.stored)
}

func (p *player) Wake(*actor.Turn) {}

func (p *player) Receive(t *actor.Turn, from actor.ID, message any) {
	if p.stored.Deleted {
		p.receiveDeleted(t, from, message)
		return
	}
	switch m := message.(type) {
	case mail.Connect:
		p.connect(t, from, m)
	case mail.Hangup:
		if from == p.link.Session {
			p.link.Session = actor.ID{}
			p.tell(t, p.stored.Fireteam, wire.Command{})
		}
	case *wire.Command:
		if from == p.link.Session {
			p.command(t, *m)
		}
	case mail.Membership:
		p.membership(t, from.Key, m)
	case *wire.Challenge:
		t.Send(p.link.Session, m)
	case *wire.Invitation:
		p.invited(t, from, m)
	case mail.Bounds:
		p.bound(t, m)
		t.Send(from, mail.Bounds{})
	case mail.Locate:
		t.Send(from, mail.Whereabouts{Fireteam: p.stored.Fireteam})
	case mail.RollCall:
		t.Send(from, mail.Here{
			Name: p.name, Fireteam: p.stored.Fireteam, Connected: !p.link.Session.IsZero(), Station: p.link.Station, Character: p.snapshot(),
		})
	case mail.Summons:
		p.summoned(t, from.Key, m)
	case mail.Moved:
		p.moved = m.At
	case mail.Dismiss:
		p.dismiss(t, m)
	case mail.Examine:
		t.Send(from, p.holdings())
	case mail.Deliver:
		p.deliver(t, m.Purchases)
		t.Send(from, p.holdings())
	case mail.Forget:
		p.forget(t)
		t.Send(from, mail.Holdings{})
	case mail.Effects:
		p.apply(t, from, m.Effects)
	case mail.Award:
		p.award(t, m)
		t.Send(from, mail.Awarded{})
	case mail.Settled:
		if p.stored.Receipts.settle(t.Now, from.Key) {
			record.Save(t, &p.stored)
		}
	}
}

// connect makes a session the player's live one, unless a later one already is.
func (p *player) connect(t *actor.Turn, session actor.ID, m mail.Connect) {
	if session != p.link.Session {
		if m.Login != 0 && m.Login < p.link.Login {
			t.Send(session, p.goodbye(m.Station))
			return
		}
		t.Send(p.link.Session, p.goodbye(m.Station))
		if m.Login == 0 {
			m.Login = max(p.link.Login+1, t.Now.UnixMicro())
		}
		p.name, p.signIn, p.joining = m.Name, m.SignIn, wire.Command{}
		p.link = mail.Link{Session: session, Station: m.Station, Login: m.Login}
	}
	// A session connects again now and then, and so makes good anything that was lost.
	t.Send(session, mail.Connected{Login: p.link.Login, Resuming: p.stored.Fireteam != ""})
	t.Send(session, p.view())
	p.nameFireteam(t)
	p.tell(t, p.stored.Fireteam, wire.Command{})
}

// goodbye dismisses one of two links. If both are one station's, the one that
// goes may be the one in use, so that station must dial again rather than stop.
func (p *player) goodbye(other wire.Station) *wire.Goodbye {
	if other == p.link.Station {
		return &wire.Goodbye{Cause: wire.Busy, Reason: "this game has another link"}
	}
	return &wire.Goodbye{Cause: wire.Displaced, Reason: "this player has connected from another window or device"}
}
