package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMapsAreUpToDate(t *testing.T) {
	fresh := t.TempDir()
	if err := generate("../plans", fresh); err != nil {
		t.Fatal(err)
	}
	maps, _ := os.ReadDir(fresh)
	if len(maps) == 0 {
		t.Fatal("no plans were found")
	}
	for _, m := range maps {
		want, _ := os.ReadFile(filepath.Join(fresh, m.Name()))
		got, err := os.ReadFile(filepath.Join("../game/maps", m.Name()))
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s differs from its plan (%v): run go generate", m.Name(), err)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for _, line := range []string{"room lava 1 1 2 2", "room deck 1 1", "prop crate 1", "disc deck 1 1 wide", "hall"} {
		if _, err := parse("a.plan", "size 9 9\n"+line); err == nil || !strings.HasPrefix(err.Error(), "a.plan:2: ") {
			t.Errorf("%q: got %v", line, err)
		}
	}
}
