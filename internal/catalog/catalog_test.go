package catalog_test

import (
	"errors"
	"io/fs"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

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

func TestASlowLoadHoldsActorsUpOnlyOnce(t *testing.T) {
	old, current := gameWith(t, "sensor bell {}"), gameWith(t, "")
	synctest.Test(t, func(t *testing.T) {
		games, err := catalog.New(current, sensor.Schema, func(hash string) ([]byte, error) {
			time.Sleep(time.Minute)
			if hash != old.Hash {
				return nil, fs.ErrNotExist
			}
			return old.Archive(), nil
		})
		if err != nil {
			t.Fatal(err)
		}
		games.Patience = time.Second
		began := time.Now()
		for range 100 {
			if _, err := games.Edition(old.Hash); !errors.Is(err, catalog.ErrLoading) {
				t.Fatalf("got %v, want ErrLoading", err)
			}
		}
		for i := range catalog.MaxLoads - 1 {
			go games.Await(t.Context(), strconv.Itoa(i)) //nolint:errcheck // It only takes up a load.
		}
		synctest.Wait()
		if _, err := games.Await(t.Context(), "one too many"); !errors.Is(err, catalog.ErrLoading) {
			t.Errorf("a load past the limit gave %v", err)
		}
		if _, err := games.Edition(current.Hash); err != nil || time.Since(began) != games.Patience {
			t.Errorf("callers were held up for %v, error %v", time.Since(began), err)
		}
		if err := games.SetCurrent(t.Context(), old.Hash); err != nil || games.Current().Hash != old.Hash {
			t.Errorf("the old edition did not become current: %v", err)
		}
		time.Sleep(time.Minute)
	})
}

func TestOnlyEditionsInUseOutstayTheLimit(t *testing.T) {
	archives, fetches := map[string][]byte{}, map[string]int{}
	games, err := catalog.New(gameWith(t, ""), sensor.Schema, func(hash string) ([]byte, error) {
		fetches[hash]++
		return archives[hash], nil
	})
	if err != nil {
		t.Fatal(err)
	}
	get := func(i int) *catalog.Edition {
		game := gameWith(t, "sensor bell"+strconv.Itoa(i)+" {}")
		archives[game.Hash] = game.Archive()
		edition, err := games.Edition(game.Hash)
		if err != nil {
			t.Fatal(err)
		}
		return edition
	}
	held, dropped := get(0), get(1).Hash
	for i := range catalog.MaxKept {
		get(2 + i)
	}
	runtime.GC()
	if get(0) != held || get(1).Hash != dropped || fetches[held.Hash] != 1 || fetches[dropped] != 2 {
		t.Errorf("the held edition was fetched %d times and the dropped one %d, want 1 and 2", fetches[held.Hash], fetches[dropped])
	}
}
