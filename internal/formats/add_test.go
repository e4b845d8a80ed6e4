package formats_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/mail"
)

var add = flag.String("add", "", "record the `sample` whose game is in testdata/NAME/game")

func TestAddSample(t *testing.T) {
	if *add == "" {
		t.Skip("it runs only with -add")
	}
	s := open(t, *add, 1)
	leader, friend := s.launch(), s.launch()
	friend.Select("alt")
	leader.Form()
	s.await("a fireteam", func() bool { return leader.Status().Fireteam.Code != "" })
	friend.Join(leader.Status().Fireteam.Code)
	s.await("the friend", func() bool { return len(leader.Status().Fireteam.Members) == 2 })
	leader.Play("errand")
	s.await("the last objective", func() bool { return leader.Status().Objective.Text == lastObjective })
	s.Clock.Run(time.Second)
	actors := s.snapshot(mail.PlayerKind, mail.FireteamKind, mail.InstanceKind, mail.ActivityKind)
	s.write(running, actors...)

	// A wake ends with its hash, so this one can no longer be replayed.
	spoiled := find(actors, mail.IsMission)
	last := spoiled.journal[len(spoiled.journal)-1]
	last[len(last)-1] ^= 1
	_, turn := s.start(spoiled)
	spoiled.journal = append(spoiled.journal, turn.Effects.Records...)
	s.write(diverged, spoiled)

	friend.Leave()
	s.await("the end", func() bool { return leader.Status().Fireteam.Outcome == client.Complete })
	leader.Leave()
	s.Clock.Run(time.Minute)
	s.write(ended, s.snapshot(mail.ActivityKind)...)
}

func (s sample) snapshot(kinds ...string) (actors []stored) {
	for _, kind := range kinds {
		for _, id := range s.Disk.IDs(kind) {
			actors = append(actors, stored{id, s.Disk.Pinned(id), s.Disk.Journal(id)})
		}
	}
	return actors
}

func (s sample) write(file string, actors ...stored) {
	path := filepath.Join(s.dir, file)
	if _, err := os.Stat(path); err == nil {
		s.Fatalf("%s exists, and a sample is never rewritten: add one under a new name", path)
	}
	var blocks []string
	for _, one := range actors {
		blocks = append(blocks, one.String())
	}
	if err := os.WriteFile(path, []byte(strings.Join(blocks, "\n")), 0o600); err != nil {
		s.Fatal(err)
	}
}
