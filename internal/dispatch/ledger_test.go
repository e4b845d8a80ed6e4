package dispatch_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/virtual"
)

// metronome sets a timer for each message, and writes nothing of its own.
type metronome struct{}

func (metronome) Start(*actor.Turn, [][]byte) error { return nil }
func (metronome) Wake(*actor.Turn)                  {}

func (metronome) Receive(t *actor.Turn, from actor.ID, _ any) {
	t.Pin()
	t.SetTimer("beat", t.Now.Add(time.Second))
	t.Send(from, 60)
}

func TestTheLedgerKeepsItsFormatAndStaysShort(t *testing.T) {
	clock, disk, id := virtual.NewClock(), virtual.NewDisk(), actor.ID{Kind: "metronome"}
	node := virtual.NewNode(clock, disk, virtual.Options{
		Kinds: []actor.Kind{{Name: id.Kind, Durable: true, New: func(string) actor.Actor { return metronome{} }}},
	})
	node.Request(id, actor.Request{ID: "start", Timeout: time.Second}, func(any, error) {})
	clock.Run(1500 * time.Millisecond)
	var got strings.Builder
	for _, record := range disk.Journal(id) {
		fmt.Fprintf(&got, "%x\n", record)
	}
	if golden, err := os.ReadFile("testdata/ledger.hex"); err != nil || got.String() != string(golden) {
		t.Errorf("%v: the journal is\n%s", err, &got)
	}
	clock.Run(time.Hour)
	if records := len(disk.Journal(id)); records > 10 || node.Stats().Turns < 3600 {
		t.Errorf("%d records after %d turns", records, node.Stats().Turns)
	}
}
