// Package formats_test opens what earlier code stored, with today's code.
//
// Each folder of testdata is a sample: a game, and what its actors had
// committed at some moments of one play. A sample is frozen. If one stops
// opening, players' data would too, so mend the code and leave the sample.
//
// When a release stores something new, add a sample beside the others:
//
//	mkdir testdata/v2 && cp -r testdata/v1/game testdata/v2
//	go test -run TestAddSample -add v2
package formats_test

import (
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/rig"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/virtual"
)

// The files of a sample.
const (
	running  = "running.txt"  // every actor, while the mission waits for a player to leave
	ended    = "ended.txt"    // the activities, once everyone has gone
	diverged = "diverged.txt" // the mission, after a replay that differed
	crowded  = "crowded.txt"  // optional: records that were composed to have every field at once
)

// A stored actor is a line "KIND/KEY pinned|idle", and then a line for each of
// its records: hex, and for a record that goes on in JSON, a space and that.
type stored struct {
	id      actor.ID
	pinned  bool
	journal [][]byte
}

func (s stored) String() string {
	text := s.id.String() + map[bool]string{true: " pinned\n", false: " idle\n"}[s.pinned]
	for _, record := range s.journal {
		if len(record) > 1 && record[1] == '{' {
			text += fmt.Sprintf("%x %s\n", record[:1], record[1:])
		} else {
			text += fmt.Sprintf("%x\n", record)
		}
	}
	return text
}

// sample is a folder of testdata, and a rig on its game.
type sample struct {
	testing.TB
	*rig.Rig
	dir string
}

func open(t testing.TB, name string, seed uint64) sample {
	t.Helper()
	dir := filepath.Join("testdata", name)
	game, err := content.LoadDir(filepath.Join(dir, "game"))
	if err != nil {
		t.Fatal(err)
	}
	r, err := rig.New(rig.Options{Game: skirmish.Game, Content: game, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	return sample{t, r, dir}
}

func eachSample(t *testing.T, test func(sample)) {
	entries, err := os.ReadDir("testdata")
	if err != nil || len(entries) == 0 {
		t.Fatalf("there are no samples: %v", err)
	}
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) { test(open(t, entry.Name(), 2)) })
	}
}

func (s sample) read(file string) (actors []stored) {
	s.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, file))
	if err != nil {
		s.Fatal(err)
	}
	for block := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
		lines := strings.Split(block, "\n")
		address, residency, _ := strings.Cut(lines[0], " ")
		one := stored{pinned: residency == "pinned"}
		one.id.Kind, one.id.Key, _ = strings.Cut(address, "/")
		for _, line := range lines[1:] {
			head, rest, _ := strings.Cut(line, " ")
			record, err := hex.DecodeString(head)
			if err != nil {
				s.Fatalf("%s, %s: %v", file, address, err)
			}
			one.journal = append(one.journal, append(record, rest...))
		}
		actors = append(actors, one)
	}
	return actors
}

func (s sample) launch() *client.Station {
	p := s.AddPlayer(virtual.Conditions{})
	p.Launch()
	return p.Station
}

func (s sample) await(what string, done func() bool) {
	s.Helper()
	if !s.Clock.RunUntil(time.Minute, done) {
		s.Fatalf("gave up waiting for %s: %+v", what, s.Players[0].Station.Status())
	}
}
