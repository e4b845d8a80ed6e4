package player

import (
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
)

func TestUnprovenPlayIsPaidOnlySoOften(t *testing.T) {
	began := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	var journal [][]byte
	for i, step := range []struct {
		kind    mail.EffectKind
		doubted time.Duration
		crowns  int64
	}{
		{mail.Trust, 0, 1},
		{mail.Trust, time.Hour, 2},
		{mail.Trust, time.Hour, 3}, // the same lapse
		{mail.Trust, 2 * time.Hour, 3},
		{mail.Forfeit, 2 * time.Hour, 3},
		{mail.Give, 2 * time.Hour, 4},
		{mail.Trust, TrustLasts, 5},
		{mail.Trust, TrustLasts + time.Minute, 5},
	} {
		p, turn := &player{}, &actor.Turn{Now: began.Add(step.doubted)}
		if err := p.Start(turn, journal); err != nil {
			t.Fatal(err)
		}
		e := mail.Effect{Number: uint32(i + 1), Kind: step.kind, Name: "crown", Count: 1, Doubt: turn.Now.UnixMilli(), Allowance: 2}
		p.Receive(turn, mail.Activity("raid"), mail.Effects{Effects: []mail.Effect{e}})
		if journal = turn.Effects.Records; p.stored.Characters[0].Items["crown"] != step.crowns {
			t.Errorf("after step %d the player has %v, want %d crowns", i+1, p.stored.Characters[0].Items, step.crowns)
		}
	}
}
