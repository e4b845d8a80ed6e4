package feed

import (
	"cmp"
	"iter"
	"slices"
)

// Object and World stand in for those of package replica, which imports this one.
type Object = Entry

type World struct {
	Tick    uint32
	objects []Object // by rising ID
	records []byte
}

func (w *World) Reset(tick uint32) { w.Tick, w.objects, w.records = tick, w.objects[:0], w.records[:0] }

func (w *World) Len() int { return len(w.objects) }

func (w *World) All() iter.Seq[Object] { return slices.Values(w.objects) }

func (w *World) search(id uint32) (int, bool) {
	return slices.BinarySearchFunc(w.objects, id, func(o Object, id uint32) int { return cmp.Compare(o.ID, id) })
}

func (w *World) Add(o Object) {
	w.records = append(w.records, o.Record...)
	o.Record = w.records[len(w.records)-len(o.Record) : len(w.records) : len(w.records)]
	if i, found := w.search(o.ID); found {
		w.objects[i] = o
	} else {
		w.objects = slices.Insert(w.objects, i, o)
	}
}

func (w *World) Find(id uint32) (Object, bool) {
	if i, found := w.search(id); found {
		return w.objects[i], true
	}
	return Object{}, false
}

func (w *World) CopyFrom(other *World) {
	w.Reset(other.Tick)
	for _, o := range other.objects {
		w.Add(o)
	}
}

// feed tells f of every object, and of those that have gone since last, which it then updates.
func (w *World) feed(f *Feed, last *World) {
	for _, o := range last.objects {
		if _, found := w.search(o.ID); !found {
			f.Remove(o.ID)
		}
	}
	for i := range w.objects {
		f.Put(&w.objects[i])
	}
	last.objects = append(last.objects[:0], w.objects...)
}
