package replica

import (
	"cmp"
	"iter"
	"slices"

	"github.com/orrery/orrery/schema"
)

// ID names an object within a bubble. An ID is not reused while any station
// could still remember its last object.
type ID uint32

// firstCreated is the lowest ID that [Store.Create] gives.
const firstCreated ID = 1 << 31

// Created reports whether the ID is from [Store.Create]. The lower half of
// all IDs is left for a simulation to choose from: see [Store.Publish].
func (id ID) Created() bool { return id >= firstCreated }

// Object is one replicated object.
type Object struct {
	ID    ID
	Class *schema.Table

	// Owner is the player whose inputs move it, and who predicts it. It is zero for most objects.
	Owner schema.Player

	// Record is laid out by Class. It belongs to the World, until that is next changed.
	Record []byte
}

// World is every replicated object at one tick. Its zero value is empty, and
// it allocates nothing once it has grown.
type World struct {
	Tick uint32

	entries []entry // by rising ID
	records []byte
}

type entry struct {
	id     ID
	offset int32
	class  *schema.Table
	owner  schema.Player
}

// Reset empties the world, ready for the objects of a tick.
func (w *World) Reset(tick uint32) {
	w.Tick, w.entries, w.records = tick, w.entries[:0], w.records[:0]
}

// Add copies an object into the world, in place of any with the same ID.
func (w *World) Add(o Object) {
	e := entry{o.ID, int32(len(w.records)), o.Class, o.Owner}
	w.records = append(w.records, o.Record[:o.Class.Size]...)
	if n := len(w.entries); n == 0 || w.entries[n-1].id < o.ID {
		w.entries = append(w.entries, e)
	} else if i, found := w.search(o.ID); found {
		w.entries[i] = e
	} else {
		w.entries = slices.Insert(w.entries, i, e)
	}
}

// CopyFrom makes w the same as other.
func (w *World) CopyFrom(other *World) {
	w.Tick = other.Tick
	w.entries = append(w.entries[:0], other.entries...)
	w.records = append(w.records[:0], other.records...)
}

// Len returns the number of objects.
func (w *World) Len() int { return len(w.entries) }

// All yields the objects by rising ID.
func (w *World) All() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for i := range w.entries {
			if !yield(w.object(i)) {
				return
			}
		}
	}
}

// Find returns the object with an ID.
func (w *World) Find(id ID) (Object, bool) {
	if i, found := w.search(id); found {
		return w.object(i), true
	}
	return Object{}, false
}

// Avatar returns the first published object that a player owns. Nobody, the zero player, has none.
func (w *World) Avatar(player schema.Player) (Object, bool) {
	for i := range w.entries {
		if w.entries[i].owner == player && player != 0 && !w.entries[i].id.Created() {
			return w.object(i), true
		}
	}
	return Object{}, false
}

func (w *World) object(i int) Object {
	e := &w.entries[i]
	end := int(e.offset) + e.class.Size
	return Object{e.id, e.class, e.owner, w.records[e.offset:end:end]}
}

func (w *World) search(id ID) (int, bool) {
	return slices.BinarySearchFunc(w.entries, id, func(e entry, id ID) int { return cmp.Compare(e.id, id) })
}
