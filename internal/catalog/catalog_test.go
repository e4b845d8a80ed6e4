package catalog_test

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

func gameWith(t *testing.T, schemaText string) *content.Game {
	t.Helper()
	manifest := "[bubbles.keep]\nplaces = 'places.json'\n"
	if schemaText != "" {
		manifest = "schema = 'game.schema'\n" + manifest
	}
	game, err := content.Load(fstest.MapFS{
		"orrery.toml": {Data: []byte(manifest)},
		"places.json": {Data: []byte(`{"spawn": [0, 0]}`)},
		"game.schema": {Data: []byte(schemaText)},
	})
	if err != nil {
		t.Fatal(err)
	}
	return game
}

func TestAnOldEditionIsFetchedUntilItLoads(t *testing.T) {
	old, fetches, away := gameWith(t, "sensor bell {}"), 0, errors.New("the database is away")
	games, err := catalog.New(gameWith(t, ""), sensor.Schema, func(string) ([]byte, error) {
		if fetches++; fetches == 1 {
			return nil, away
		}
		return old.Archive(), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := games.Edition(old.Hash); !errors.Is(err, away) || !strings.Contains(err.Error(), old.Hash[:12]) {
		t.Errorf("the first error is %v", err)
	}
	for range 2 {
		if edition, err := games.Edition(old.Hash); err != nil || edition.Schema.Sensor("bell") == nil {
			t.Fatalf("the old edition lacks its own schema, error %v", err)
		}
	}
	if edition, _ := games.Edition(games.Current().Hash); edition != games.Current() || edition.Schema != sensor.Schema || fetches != 2 {
		t.Errorf("the current edition is not the one given, or %d fetches were not 2", fetches)
	}
}

func TestBadSchemasAreRefused(t *testing.T) {
	if _, err := catalog.Compile(gameWith(t, "sensor bell on lfit {}"), sensor.Schema); err == nil || !strings.HasPrefix(err.Error(), "game.schema:1:") {
		t.Errorf("a mistake in the game's schema gave %v", err)
	}
	bare, err := schema.Parse("bare.schema", []byte("sensor bell {}"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := catalog.Compile(gameWith(t, ""), bare); err == nil || !strings.Contains(err.Error(), "lacks the stock sensors") {
		t.Errorf("a schema with no imports gave %v", err)
	}
}
