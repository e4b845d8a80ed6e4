package demo_test

import (
	"maps"
	"testing"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/skirmish/demo"
	"github.com/orrery/orrery/internal/trial"
)

func TestBotsFinishTheMission(t *testing.T) {
	game, err := content.Load(demo.Folder())
	if err != nil || len(game.Warnings) > 0 {
		t.Fatalf("loading gave %v, %+v", err, game)
	}
	report, err := trial.Run(t.Context(), trial.Options{Game: skirmish.Game, Content: game, Activity: "first_light", Players: 2, Seed: 1})
	if err != nil || report.Outcome != client.Complete || len(report.Rewards) != 2 {
		t.Fatalf("got %+v, %v", report, err)
	}
	want := map[string]int64{"scrap": 60, "sunseed": 1, "brass_gear": 2, "astrolabe": 1}
	for player, got := range report.Rewards {
		if !maps.Equal(got, want) {
			t.Errorf("player %s has %v, want %v", player, got, want)
		}
	}
}
