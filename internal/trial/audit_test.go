package trial

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/cheat"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/skirmish"
)

func hoard(t *testing.T) Options {
	t.Helper()
	game, err := content.Load(cheat.Mission())
	if err != nil {
		t.Fatal(err)
	}
	return Options{Game: skirmish.Game, Content: game, Players: 3, Limit: 10 * time.Minute}
}

// A trial fails by itself if anyone is accused.
func TestHonestHostsAreNeverAccused(t *testing.T) {
	t.Parallel()
	o := hoard(t)
	for seed := range min(seeds, 8) {
		o.Faults, o.Seed, o.Players = allFaults, uint64(seed), 1+seed%4
		r := play(t, o)
		if a := r.Audits; r.Outcome != client.Complete || r.Migrations == 0 || a.Passed == 0 || a.Held != o.Players {
			t.Errorf("seed %d: %+v", seed, r)
		}
	}
}

func TestACheatIsReported(t *testing.T) {
	o := hoard(t)
	o.Cheat = cheat.Damage
	r := play(t, o)
	if a := r.Audits; r.Outcome != client.Complete || !r.Cheat.Caught || a.Failed != 1 || a.Accusations[0].Player != 1 || a.Held != 3 || a.Forfeited != 1 {
		t.Errorf("%+v by %+v", r, r.Cheat)
	}
	if r.Rewards["1"]["crown"] != 0 || r.Rewards["2"]["crown"] != 1 || o.Content.Audit.Share == 1 {
		t.Errorf("the rewards are %v, and the caller's game audits a share of %v", r.Rewards, o.Content.Audit.Share)
	}
}

func TestTheBooksKnowOfWithheldRewards(t *testing.T) {
	o := hoard(t)
	o.Cheat, o.CheatOnce, o.Content.Audit.Unproven = cheat.Flight, true, 0
	r := play(t, o)
	if a := r.Audits; r.Cheat.Caught || a.Unproven == 0 || a.Withheld != 1 || r.Rewards["1"]["crown"] != 0 || r.Rewards["2"]["crown"] != 1 {
		t.Errorf("%+v by %+v", r, r.Cheat)
	}
}

func TestAnAccusationOfAnyoneButTheCheatBreaksATrial(t *testing.T) {
	o := hoard(t)
	o.Cheat = cheat.Kills
	trial, err := newTrial(o)
	if err != nil {
		t.Fatal(err)
	}
	trial.court.cheat = 0
	if _, err := trial.play(t.Context()); !errors.Is(err, ErrFalseAccusation) || !strings.Contains(err.Error(), "player 1, in window") {
		t.Errorf("got %v", err)
	}
}

func TestEachHeldRewardIsDecidedOnce(t *testing.T) {
	activity, honest, liar := mail.Activity("a"), mail.Player(1), mail.Player(2)
	for _, c := range []struct {
		player  actor.ID
		effects []mail.EffectKind
		want    string
	}{
		{honest, []mail.EffectKind{mail.Hold, mail.Give}, ""},
		{liar, []mail.EffectKind{mail.Hold, mail.Give, mail.Forfeit}, ""},
		{honest, []mail.EffectKind{mail.Give, mail.Hold}, "still holds 1 crown"},
		{honest, []mail.EffectKind{mail.Hold, mail.Forfeit}, "an honest player was accused"},
		{honest, []mail.EffectKind{mail.Hold, mail.Trust, mail.Trust}, "more often than it held them"},
	} {
		e := escrow{cheat: liar, stakes: map[stake]*decisions{}}
		var err error
		for _, kind := range c.effects {
			err = errors.Join(err, e.note(activity, c.player, mail.Effect{Kind: kind, Name: "crown", Count: 1}))
		}
		if err = errors.Join(err, e.close(c.player)); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, want %q", c.effects, err, c.want)
		}
	}
}

func TestACheatThatCannotBeIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Options){
		"needs a teammate":    func(o *Options) { o.Players = 1 },
		"enabled = false":     func(o *Options) { o.Content.Audit.Enabled = false },
		"a schema of its own": func(o *Options) { o.Content.SchemaFile = "game.schema" },
	} {
		o := hoard(t)
		o.Cheat = cheat.Input
		spoil(&o)
		if _, err := Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
