package trial

import (
	"errors"
	"slices"
	"time"

	"github.com/orrery/orrery/internal/cheat"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/rig"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/virtual"
	"github.com/orrery/orrery/schema"
)

// A cheat that must host has a link to win the election with, and one that must not has a link to lose it.
var (
	hostsLink = virtual.Conditions{Delay: 5 * time.Millisecond}
	peersLink = virtual.Conditions{Delay: 100 * time.Millisecond}
)

// lateVerdicts is how long a trial with a cheat goes on for those that no reward waited for.
const lateVerdicts = 10 * time.Second

// Cheating is what a trial's cheat did.
type Cheating struct {
	Kind   cheat.Kind    `json:"kind"`
	Player schema.Player `json:"player"`
	Lies   int           `json:"lies"`
	Caught bool          `json:"caught"`
}

// admitCheat checks that a trial can have its cheat, and has every window audited.
func (o *Options) admitCheat() error {
	switch needsOthers := slices.Contains([]cheat.Kind{cheat.Input, cheat.Puppet, cheat.Handover, cheat.Perjury}, o.Cheat); {
	case o.Cheat == "":
		return nil
	case o.Game.Schema.Hash() != skirmish.Schema.Hash() || o.Content.SchemaFile != "":
		return errors.New("the cheats know only the stock game, and this game has a schema of its own")
	case !o.Content.Audit.Enabled:
		return errors.New("nothing would catch a cheat: orrery.toml has enabled = false under [audit]")
	case needsOthers && o.Players < 2:
		return errors.New("that cheat needs a teammate: give at least 2 players")
	}
	watched := *o.Content
	watched.Audit.Share = 1
	o.Content = &watched
	return nil
}

// corrupt makes a player the cheat, if it falls to them. That is the first, or the second for a lying peer.
func (r *run) corrupt(p *rig.Player) {
	player, link := schema.Player(1), hostsLink
	if r.Cheat == cheat.Perjury {
		player, link = 2, peersLink
	}
	if r.Cheat == "" || p.ID != player {
		return
	}
	r.cheat, r.cheater, p.Conditions = cheat.New(r.Cheat, r.Seed), p, link
	r.cheat.Once = r.CheatOnce
	r.cheat.Board(r.Rig, p)
	r.court.cheat, r.accounts.escrow.cheat = p.ID, mail.Player(p.ID)
}

// cheating waits for the last verdicts, and says how the cheat fared.
func (r *run) cheating() *Cheating {
	if r.cheat == nil {
		return nil
	}
	lies := r.cheat.Acts()
	caught := r.Clock.RunUntil(lateVerdicts, func() bool { return len(r.court.audits.Accusations) > 0 })
	if caught {
		lies = r.cheat.Acts()
	}
	return &Cheating{Kind: r.Cheat, Player: r.cheater.ID, Lies: lies, Caught: caught}
}
