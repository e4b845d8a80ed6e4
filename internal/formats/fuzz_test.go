package formats_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/alloctest"
	"github.com/orrery/orrery/internal/backend"
	"github.com/orrery/orrery/internal/virtual"
)

// FuzzStored starts an actor of each durable kind with one of its records replaced. It may
// fault, but must leave the node running and within bounds, and must not lose what it could not read.
func FuzzStored(f *testing.F) {
	s := open(f, "v1", 2)
	tape := stored{id: actor.ID{Kind: "tape", Key: "1"}, journal: [][]byte{[]byte("\x01t\x01\x00\x00\x00"), []byte("\x01i\x01\x00")}}
	actors := slices.Concat(s.read(running), s.read(crowded), []stored{tape})
	for i, one := range actors {
		for _, record := range []int{0, len(one.journal) / 2} {
			f.Add(uint8(i), uint8(record), one.journal[record])
		}
	}
	kinds := backend.Kinds(s.Games, nil)
	f.Fuzz(func(t *testing.T, which, record uint8, data []byte) {
		one := actors[int(which)%len(actors)]
		one.journal, one.pinned = slices.Clone(one.journal), true
		one.journal[int(record)%len(one.journal)] = data
		clock, disk := virtual.NewClock(), virtual.NewDisk()
		plant(clock, disk, kinds, one)
		planted := disk.Journal(one.id)

		alloctest.AtMost(t, 32<<20+4000*len(data), func() {
			node := virtual.NewNode(clock, disk, virtual.Options{Kinds: kinds, Panicked: func(error) {}})
			defer node.Crash()
			clock.Run(50 * time.Millisecond)
			if stats := node.Stats(); stats.Faults > 0 && stats.Turns <= stats.Faults && !slices.EqualFunc(disk.Journal(one.id), planted, bytes.Equal) {
				t.Fatalf("%s could not start, and its journal has changed", one.id)
			}
		})
	})
}
