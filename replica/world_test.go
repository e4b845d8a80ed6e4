package replica_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
)

var crate = schema.MustParse("test.schema", "class crate { weight: int(0..1000) }").Class("crate")

func weighing(id replica.ID, weight int64) replica.Object {
	record := crate.New()
	crate.Field("weight").Set(record, weight)
	return replica.Object{ID: id, Class: crate, Record: record}
}

func TestWorldIsASortedMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var original, world replica.World
		want := map[replica.ID]int64{}
		for i, id := range rapid.SliceOf(rapid.SampledFrom([]replica.ID{0, 1, 2, 7, 1 << 31, math.MaxUint32})).Draw(t, "ids") {
			original.Add(weighing(id, int64(i)))
			want[id] = int64(i)
		}
		world.CopyFrom(&original)
		original.Reset(1)
		original.Add(weighing(3, 999))

		var ids []replica.ID
		for o := range world.All() {
			ids = append(ids, o.ID)
			if found, ok := world.Find(o.ID); !ok || crate.Field("weight").Get(found.Record) != want[o.ID] {
				t.Fatalf("object %d is %v, want a weight of %d", o.ID, found.Record, want[o.ID])
			}
		}
		if _, ok := world.Find(3); ok || world.Len() != len(want) || !slices.Equal(ids, slices.Sorted(maps.Keys(want))) {
			t.Fatalf("the world has %v, want %v", ids, want)
		}
	})
}

func TestNobodyHasNoAvatar(t *testing.T) {
	var world replica.World
	world.Add(weighing(1, 0))
	if o, ok := world.Avatar(0); ok {
		t.Errorf("object %d is nobody's avatar", o.ID)
	}
}

func TestAGrownWorldAllocatesNothing(t *testing.T) {
	var world, other replica.World
	o := weighing(0, 0)
	if n := testing.AllocsPerRun(10, func() {
		world.Reset(0)
		for o.ID = 100; o.ID > 0; o.ID-- {
			world.Add(o)
		}
		other.CopyFrom(&world)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
