package player

import (
	"encoding/json"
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
		once    bool
		crowns  int64
		told    string
	}{
		{mail.Trust, 0, true, 1, "trusted"},
		{mail.Trust, time.Minute, true, 1, "trusted"}, // it was not due, and costs nothing
		{mail.Trust, time.Hour, false, 2, "trusted"},
		{mail.Trust, time.Hour, false, 3, "trusted"}, // the same lapse
		{mail.Trust, 2 * time.Hour, false, 3, "withheld"},
		{mail.Forfeit, 2 * time.Hour, false, 3, ""},
		{mail.Give, 2 * time.Hour, false, 4, ""},
		{mail.Trust, TrustLasts, false, 5, "trusted"},
		{mail.Trust, TrustLasts + time.Minute, false, 5, "withheld"},
	} {
		p, turn := &player{}, &actor.Turn{Now: began.Add(step.doubted)}
		if err := p.Start(turn, journal); err != nil {
			t.Fatal(err)
		}
		e := mail.Effect{Number: uint32(i + 1), Kind: step.kind, Name: "crown", Count: 1, Doubt: turn.Now.UnixMilli(), Allowance: 2}
		if step.once {
			e.Key, e.Every = "crown", mail.Forever
		}
		p.Receive(turn, mail.Activity("raid"), mail.Effects{Effects: []mail.Effect{e}})
		if journal = turn.Effects.Records; p.stored.Characters[0].Items["crown"] != step.crowns {
			t.Errorf("after step %d the player has %v, want %d crowns", i+1, p.stored.Characters[0].Items, step.crowns)
		}
		var told struct{ State string }
		if notice, ok := turn.Effects.Messages[0].Message.(mail.Notice); ok && json.Unmarshal(notice.Data, &told) != nil || told.State != step.told {
			t.Errorf("at step %d the player is told %q, want %q", i+1, told.State, step.told)
		}
	}
}
