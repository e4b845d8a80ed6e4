package virtual

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/dispatch"
)

// Disk holds committed journals and pins, and outlives the nodes that use it.
// Like the real store, it refuses the writes of all but an actor's latest claim.
type Disk struct {
	// Written, if set, sees each record as it is committed.
	Written func(id actor.ID, record []byte)

	files  map[actor.ID]*file
	owners map[dispatch.Tenure]*file
	epoch  int64
}

type file struct {
	id      actor.ID
	tenure  dispatch.Tenure
	journal [][]byte
	pinned  bool
	expires time.Time // zero is never
}

// NewDisk returns an empty disk.
func NewDisk() *Disk {
	return &Disk{files: map[actor.ID]*file{}, owners: map[dispatch.Tenure]*file{}}
}

// Journal returns a copy of an actor's committed records.
func (d *Disk) Journal(id actor.ID) [][]byte {
	if f := d.files[id]; f != nil {
		return appendCopies(nil, f.journal)
	}
	return nil
}

// Pinned reports whether an actor's pin is committed.
func (d *Disk) Pinned(id actor.ID) bool { return d.files[id] != nil && d.files[id].pinned }

// IDs returns the stored actors of a kind, sorted by key.
func (d *Disk) IDs(kind string) []actor.ID {
	return d.list(func(id actor.ID) bool { return id.Kind == kind })
}

// Claim makes the caller an actor's owner, as a node does. A test calls it to fence a node out.
func (d *Disk) Claim(id actor.ID) dispatch.Claim {
	f := d.files[id]
	if f == nil {
		f = &file{id: id}
		d.files[id] = f
	}
	delete(d.owners, f.tenure)
	d.epoch++
	f.tenure.Epoch = d.epoch
	d.owners[f.tenure] = f
	return dispatch.Claim{Tenure: f.tenure, Journal: d.Journal(id), Pinned: f.pinned}
}

// expire deletes an inactive actor whose time has come. A node calls it before
// each claim, which is the first moment that anyone could tell.
func (d *Disk) expire(now time.Time, id actor.ID) {
	if f := d.files[id]; f != nil && !f.expires.IsZero() && !now.Before(f.expires) {
		delete(d.owners, f.tenure)
		delete(d.files, id)
	}
}

func (d *Disk) commit(now time.Time, writes []dispatch.Write) {
	for i := range writes {
		w := &writes[i]
		switch f := d.owners[w.Tenure]; {
		case f == nil:
			w.Refused = true
		case w.Remove:
			delete(d.owners, f.tenure)
			delete(d.files, f.id)
		default:
			if w.Truncate {
				f.journal = nil
			}
			if w.Repin {
				f.pinned = w.Pinned
			}
			if f.pinned {
				f.expires = time.Time{}
			} else if w.Expire > 0 {
				f.expires = now.Add(w.Expire)
			}
			if w.Release {
				delete(d.owners, f.tenure)
			}
			f.journal = appendCopies(f.journal, w.Records)
			if d.Written != nil {
				for _, record := range w.Records {
					d.Written(f.id, record)
				}
			}
		}
	}
}

func (d *Disk) list(wanted func(actor.ID) bool) []actor.ID {
	ids := slices.SortedFunc(maps.Keys(d.files), func(a, b actor.ID) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Key, b.Key))
	})
	return slices.DeleteFunc(ids, func(id actor.ID) bool { return !wanted(id) })
}

// appendCopies keeps the disk from sharing memory with an actor, as a real one could not.
func appendCopies(journal, records [][]byte) [][]byte {
	for _, record := range records {
		journal = append(journal, bytes.Clone(record))
	}
	return journal
}
