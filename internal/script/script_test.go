package script_test

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/orrery/orrery/internal/script"
)

// A game is a VM on files in memory, with what it has printed.
type game struct {
	*script.VM
	log []string
}

func library(files map[string]string) *script.Library {
	folder := fstest.MapFS{}
	for name, text := range files {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return script.NewLibrary(folder)
}

func newGame(lib *script.Library, o script.Options) *game {
	g := &game{}
	o.Print = func(line string) { g.log = append(g.log, line) }
	g.VM = script.New(lib, o)
	return g
}

// load takes source as m.lua.
func load(t testing.TB, source string, o script.Options) *game {
	t.Helper()
	g := newGame(library(map[string]string{"m.lua": source}), o)
	if err := g.Load("m.lua"); err != nil {
		t.Fatal(err)
	}
	return g
}

var errStuck = errors.New("stuck")

// finish runs from timer to timer until main returns.
func (g *game) finish() error {
	var now time.Duration
	for range 10_000 {
		done, err := g.Run(now)
		if done || err != nil {
			return err
		}
		var ok bool
		if now, ok = g.Next(); !ok {
			break
		}
	}
	return errStuck
}

// play runs body as main, whose first line is line 1 of m.lua.
func play(t testing.TB, body string, o script.Options) (*game, error) {
	t.Helper()
	g := load(t, "function main() "+body+"\nend", o)
	return g, g.finish()
}

func (g *game) printed() string { return strings.Join(g.log, "|") }

func scriptError(t testing.TB, err error) *script.Error {
	t.Helper()
	var e *script.Error
	if !errors.As(err, &e) {
		t.Fatalf("got %v, want a *script.Error", err)
	}
	return e
}
