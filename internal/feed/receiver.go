package feed

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/orrery/orrery/internal/bitstream"
	"github.com/orrery/orrery/schema"
)

// duplica is what a mirror knows of one object. Its history is the states received.
type duplica struct {
	object
	packet  uint64 // the last to name it
	removed bool
}

// change is an entry that has been read but not applied.
type change struct {
	id      uint32
	class   *class
	duplica *duplica // nil for a creation
	removal bool
	useless int // how many of the oldest states the feed will not name again
	at      int // where the state is in receiver.states
}

// receiver keeps a mirror's objects. It reads a whole snapshot before applying any of it.
type receiver struct {
	stock    stock[duplica]
	duplicas []*duplica // by rising ID
	tick     uint32
	found    Entry
	meter    Meter

	// The snapshot being read.
	packets       uint64
	now           stamp
	afresh        bool       // it starts a new stream
	known         []*duplica // what it may refer to
	next          int        // where in known the next entry's object is likely to be
	changes       []change
	states        []uint64
	created       []uint32
	count, weight int
}

// read reads the entries of a snapshot, up to its last flag.
func (v *receiver) read(in *bitstream.Reader, now stamp, afresh bool) error {
	v.packets, v.now, v.afresh, v.next = v.packets+1, now, afresh, 0
	v.changes, v.states, v.created = v.changes[:0], v.states[:0], v.created[:0]
	v.known, v.count, v.weight = v.duplicas, v.stock.count, v.stock.weight
	if afresh {
		v.known, v.count, v.weight = nil, 0, 0
	}
	for last := (cursor{}); ; {
		entry := cursor{last.id + 1, last.form}
		unread := in.Len()
		regular := in.ReadBool()
		if !regular {
			if entry.form = readForm(in, last.form); entry.form.kind == endEntry {
				break
			}
			entry.id += uint32(in.ReadVarint())
		}
		if v.readEntry(in, entry, regular); in.Err() != nil {
			return fmt.Errorf("object %d: %w", entry.id, in.Err())
		}
		v.meter.add(v.changes[len(v.changes)-1].class, unread-in.Len())
		last = entry
	}
	slices.Sort(v.created)
	for i := 1; i < len(v.created); i++ {
		if v.created[i] == v.created[i-1] {
			return fmt.Errorf("object %d: %w", v.created[i], errRepeated)
		}
	}
	return nil
}

func (v *receiver) readEntry(in *bitstream.Reader, entry cursor, regular bool) {
	d := v.find(v.known, entry.id)
	if d != nil {
		if d.packet == v.packets {
			in.Fail(errRepeated)
			return
		}
		d.packet = v.packets
	}
	switch {
	case regular || entry.form.kind == deltaEntry:
		v.readDelta(in, d, entry.form, regular)
	case entry.form.kind == wholeEntry:
		v.readWhole(in, d, entry.id)
	default:
		v.changes = append(v.changes, change{id: entry.id, duplica: d, removal: true})
	}
}

func (v *receiver) find(among []*duplica, id uint32) *duplica {
	i := v.next
	if i >= len(among) || among[i].id != id {
		var found bool
		if i, found = search(among, id); !found {
			return nil
		}
	}
	v.next = i + 1
	return among[i]
}

func search(duplicas []*duplica, id uint32) (int, bool) {
	return slices.BinarySearchFunc(duplicas, id, func(d *duplica, id uint32) int { return cmp.Compare(d.id, id) })
}

func (v *receiver) readDelta(in *bitstream.Reader, d *duplica, f form, regular bool) {
	if d == nil || f.kind != deltaEntry {
		in.Fail(errBaseline)
		return
	}
	base, older := d.history.find(v.now.seq-f.age), d.history.find(v.now.seq-f.age-f.span)
	if base < 0 || older < 0 {
		in.Fail(errBaseline)
		return
	}
	if d.class.enter(v.packets); !regular {
		d.class.readMask(in)
	}
	from := newBaseline(&d.history, base, older, v.now.tick)
	d.class.readChanges(in, v.stage(change{id: d.id, class: d.class, duplica: d, useless: older}), &from)
}

func (v *receiver) readWhole(in *bitstream.Reader, d *duplica, id uint32) {
	index := in.ReadUvarint()
	if index >= uint64(v.stock.layout.classes()) || d != nil && d.class.index != int(index) {
		in.Fail(errClass)
		return
	}
	c := v.stock.shelf(int(index)).class
	if d == nil {
		if v.count, v.weight = v.count+1, v.weight+c.weight; !withinLimits(v.count, v.weight) {
			in.Fail(errTooMany)
			return
		}
		v.created = append(v.created, id)
	}
	c.readWhole(in, v.stage(change{id: id, class: c, duplica: d}))
}

// stage notes a change, and returns the memory for its state.
func (v *receiver) stage(c change) state {
	c.at = len(v.states)
	v.changes = append(v.changes, c)
	v.states = slices.Grow(v.states, c.class.words)[:c.at+c.class.words]
	return v.states[c.at:]
}

// apply makes the changes of the snapshot that was just read.
func (v *receiver) apply() {
	v.tick = v.now.tick
	removed := false
	if v.afresh {
		for _, d := range v.duplicas {
			d.removed = true
		}
		v.sweep()
	}
	for i := range v.changes {
		c := &v.changes[i]
		if c.removal {
			if c.duplica != nil {
				c.duplica.removed, removed = true, true
			}
			continue
		}
		if c.duplica == nil {
			c.duplica = v.create(c.id, c.class)
		}
		d := c.duplica
		d.history.drop(c.useless)
		d.history.push(v.now, v.states[c.at:])
	}
	if removed {
		v.sweep()
	}
}

func (v *receiver) create(id uint32, c *class) *duplica {
	d := v.stock.take(c)
	*d = duplica{object: d.object}
	d.reset(id, c)
	i, _ := search(v.duplicas, id)
	v.duplicas = slices.Insert(v.duplicas, i, d)
	return d
}

func (v *receiver) sweep() {
	v.duplicas = slices.DeleteFunc(v.duplicas, func(d *duplica) bool {
		if d.removed {
			v.stock.release(d.class, d)
		}
		return d.removed
	})
}

func (v *receiver) entry(d *duplica) *Entry {
	c, s := d.class, d.history.state(d.history.len-1)
	e := &v.found
	e.ID, e.Class, e.Marked, e.Owner, e.Marks = d.id, c.table, c.marked, schema.Player(s[0]), s[1:1+c.marks]
	e.Record = append(e.Record[:0], c.defaults...)
	c.restore(e.Record, s)
	return e
}
