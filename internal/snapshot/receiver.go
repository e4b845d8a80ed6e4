package snapshot

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/orrery/orrery/internal/bitstream"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
)

// duplica is what a mirror knows of one object. Its history is the states received.
type duplica struct {
	object
	record  []byte // in the world
	owner   schema.Player
	packet  uint64 // the last to name it
	removed bool
}

// change is an entry that has been read but not applied.
type change struct {
	id      replica.ID
	class   *class
	duplica *duplica // nil for a creation
	removal bool
	useless int // how many of the oldest states the feed will not name again
	at      int // where the state is in receiver.states
}

// receiver keeps a mirror's objects. It reads a whole snapshot before applying any of it.
type receiver struct {
	stock        stock[duplica]
	duplicas     []*duplica // by rising ID
	world, spare replica.World

	// The snapshot being read.
	packets       uint64
	now           stamp
	afresh        bool       // it starts a new stream
	known         []*duplica // what it may refer to
	next          int        // where in known the next entry's object is likely to be
	changes       []change
	states        []uint64
	created       []replica.ID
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
		regular := in.ReadBool()
		if !regular {
			if entry.form = readForm(in, last.form); entry.form.kind == endEntry {
				break
			}
			entry.id += replica.ID(in.ReadVarint())
		}
		if v.readEntry(in, entry, regular); in.Err() != nil {
			return fmt.Errorf("object %d: %w", entry.id, in.Err())
		}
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
	d := v.find(entry.id)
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
	case d != nil:
		v.changes = append(v.changes, change{duplica: d, removal: true})
	}
}

func (v *receiver) find(id replica.ID) *duplica {
	i := v.next
	if i >= len(v.known) || v.known[i].id != id {
		var found bool
		if i, found = search(v.known, id); !found {
			return nil
		}
	}
	v.next = i + 1
	return v.known[i]
}

func search(duplicas []*duplica, id replica.ID) (int, bool) {
	return slices.BinarySearchFunc(duplicas, id, func(d *duplica, id replica.ID) int { return cmp.Compare(d.id, id) })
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
	d.class.readChanges(in, v.stage(change{class: d.class, duplica: d, useless: older}), &from)
}

func (v *receiver) readWhole(in *bitstream.Reader, d *duplica, id replica.ID) {
	index := in.ReadUvarint()
	if index >= uint64(len(v.stock.schema.Classes)) || d != nil && d.class.table.Index != int(index) {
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
	reshaped := v.afresh || len(v.created) > 0
	if v.afresh {
		for _, d := range v.duplicas {
			d.removed = true
		}
		v.sweep()
	}
	for i := range v.changes {
		c := &v.changes[i]
		if c.removal {
			c.duplica.removed, reshaped = true, true
			continue
		}
		if c.duplica == nil {
			c.duplica = v.create(c.id, c.class)
		}
		d := c.duplica
		d.history.drop(c.useless)
		d.history.push(v.now, v.states[c.at:])
		if owner := schema.Player(v.states[c.at]); owner != d.owner {
			d.owner, reshaped = owner, true
		}
	}
	if reshaped {
		v.sweep()
		v.rebuild()
	}
	v.world.Tick = v.now.tick
	for i := range v.changes {
		if c := &v.changes[i]; !c.removal {
			c.class.restore(c.duplica.record, v.states[c.at:c.at+c.class.words])
		}
	}
}

func (v *receiver) create(id replica.ID, c *class) *duplica {
	d := v.stock.take(c)
	*d = duplica{object: d.object, record: c.defaults}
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

// rebuild lays the world out again. Between such times its records are changed in place.
func (v *receiver) rebuild() {
	v.spare.Reset(v.now.tick)
	for _, d := range v.duplicas {
		v.spare.Add(replica.Object{ID: d.id, Class: d.class.table, Owner: d.owner, Record: d.record})
	}
	v.world, v.spare = v.spare, v.world
	i := 0
	for o := range v.world.All() {
		v.duplicas[i].record = o.Record
		i++
	}
}
