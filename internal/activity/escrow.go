package activity

import (
	"slices"
	"sort"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// escrow holds valuable rewards until the play that earned them is audited.
// Like the outbox it follows from the journal's inputs and effects alone, and so
// outlasts a replay that goes wrong.
//
// A reward's Hold comes after a Prove or an Unwatch to every auditor of its
// encounter. So it is decided once no auditor owes an answer to an earlier
// effect. The decision is an input, which the run turns into new effects.
type escrow struct {
	Held []effect `json:",omitempty"`

	// The latest of what auditors have found.
	Cheats []cheat      `json:",omitempty"`
	Doubts []mail.Doubt `json:",omitempty"`
}

type cheat struct {
	Host    schema.Player
	Auditor string
}

func (e *escrow) account(wake *wakeRecord) {
	for i := range wake.Inputs {
		switch in := &wake.Inputs[i]; in.kind {
		case findingsInput:
			e.note(in)
		case releaseInput:
			e.Held = e.Held[sort.Search(len(e.Held), func(i int) bool { return e.Held[i].Number > in.sequence }):]
		}
	}
	for _, held := range wake.Effects {
		if held.Kind == mail.Hold {
			e.Held = append(e.Held, held)
		}
	}
}

func (e *escrow) note(findings *input) {
	for _, host := range findings.cheats {
		e.Cheats = mail.Remember(e.Cheats, cheat{host, findings.peer.Key})
	}
	for _, doubt := range findings.doubts {
		if doubt.At > e.doubted(doubt.Host) {
			e.Doubts = slices.DeleteFunc(e.Doubts, func(old mail.Doubt) bool { return old.Host == doubt.Host })
			e.Doubts = mail.Remember(e.Doubts, doubt)
		}
	}
}

// doubted returns when a player last hosted play that is unproven, or zero.
func (e *escrow) doubted(host schema.Player) int64 {
	if i := slices.IndexFunc(e.Doubts, func(d mail.Doubt) bool { return d.Host == host }); i >= 0 {
		return e.Doubts[i].At
	}
	return 0
}

// receiveFindings queues what is news in an auditor's word.
func (a *activity) receiveFindings(auditor actor.ID, m mail.Findings) {
	in := input{kind: findingsInput, peer: auditor, sequence: m.Number, doubts: m.Doubts}
	for _, host := range m.Cheats {
		if !slices.Contains(a.escrow.Cheats, cheat{host, auditor.Key}) {
			in.cheats = append(in.cheats, host)
		}
	}
	if len(in.cheats) > 0 || a.outbox.owes(auditor, m.Number) {
		a.queue(in)
	}
}

// queueRelease decides the held rewards that no longer wait for an auditor.
func (a *activity) queueRelease() {
	if len(a.escrow.Held) == 0 {
		return
	}
	in, waiting := input{kind: releaseInput}, a.outbox.oldest(mail.AuditorKind)
	for _, held := range a.escrow.Held {
		if held.Number > waiting || len(in.released) == effectsPerMessage {
			break
		}
		in.sequence, in.released = held.Number, append(in.released, a.decide(held))
	}
	if in.sequence != 0 {
		a.queue(in)
	}
}

func (a *activity) decide(held effect) effect {
	player, began := mail.PlayerOf(held.To.Key), a.begin.Started+int64(held.Since)
	held.Kind, held.Since = mail.Give, 0
	if slices.ContainsFunc(a.escrow.Cheats, func(c cheat) bool { return c.Host == player }) {
		held.Kind = mail.Forfeit
	} else if at := a.escrow.doubted(player); at >= began {
		held.Kind, held.Doubt, held.Allowance = mail.Trust, at, uint8(a.run.edition.Audit.Unproven)
	}
	return held
}

// tellHolds tells the players of the rewards that a wake has held or decided. One that is given on trust is for their own actor to decide.
func tellHolds(t *actor.Turn, wake *wakeRecord) {
	tell := func(e effect, state string) {
		t.Send(mail.Inbox(mail.PlayerOf(e.To.Key)), mail.RewardNotice(e.Effect, state))
	}
	for i := range wake.Inputs {
		for _, e := range wake.Inputs[i].released {
			switch e.Kind {
			case mail.Give:
				tell(e, "passed")
			case mail.Forfeit:
				tell(e, "forfeited")
			}
		}
	}
	for _, e := range wake.Effects {
		if e.Kind == mail.Hold {
			tell(e, "held")
		}
	}
}

func streamDoubt(d *mail.Doubt, s *wire.Stream) {
	wire.Uint(s, &d.Host)
	wire.Int(s, &d.At)
}
