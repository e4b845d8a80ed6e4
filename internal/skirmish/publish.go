package skirmish

import (
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sim"
)

// serialGap is how many IDs a new host skips. The old one may have given them
// to objects that other stations saw and this one did not.
const serialGap = 1024

func (w *world) Publish(out *replica.World) {
	w.wake()
	f := w.frame
	all, tags := avatars.Rows(f), avatars.tags.Rows(f)
	for row := range all {
		out.Add(replica.Object{ID: replica.ID(tags[row].ID), Class: avatars.table, Owner: all[row].Player, Record: schema.Bytes(&all[row])})
	}
	// The oldest go first, as a World is quickest to fill by rising ID.
	teams.publish(f, out)
	doors.publish(f, out)
	switches.publish(f, out)
	zones.publish(f, out)
	flags.publish(f, out)
	units.publish(f, out)
	bolts.publish(f, out)
}

func (p *pool[T]) publish(f *sim.Frame, out *replica.World) {
	all := p.Rows(f)
	for row, tag := range p.tags.Rows(f) {
		out.Add(replica.Object{ID: replica.ID(tag.ID), Class: p.table, Record: schema.Bytes(&all[row])})
	}
}

func (w *world) Adopt(duplicas *replica.World) {
	w.wake()
	f := w.frame
	g := globals.Get(f)
	serial := g.Serial
	f.Reset()
	g.Tick, g.Dice = duplicas.Tick, int64(w.seed+uint64(duplicas.Tick))
	for o := range duplicas.All() {
		serial = max(serial, uint32(o.ID))
		w.adopt(o)
	}
	g.Serial = serial + serialGap
	w.syncDoors()
}

func (w *world) adopt(o replica.Object) {
	f := w.frame
	switch o.Class.Index {
	case ClassAvatar:
		if a, row := avatars.adopt(f, o, ""); a != nil {
			lives.Rows(f)[row] = Life{Heal: healDelay, Respawn: respawnTicks}
			if a.RespawnIn > 0 {
				lives.Rows(f)[row].Respawn = a.RespawnIn * client.TickRate
			}
		}
	case ClassUnit:
		// Stale duplicas may hold both a unit that yielded and the one that it yielded to.
		if units.Len(f) >= w.maxUnits {
			return
		}
		if u, row := units.adopt(f, o, "squad"); u != nil {
			brains.Rows(f)[row] = w.newBrain(w.breedNamed(u.Kind.String()), u.pos())
		}
	case ClassBolt:
		bolts.adopt(f, o, "")
	case ClassDoor:
		doors.adopt(f, o, "sensor")
	case ClassSwitch:
		switches.adopt(f, o, "sensor")
	case ClassZone:
		zones.adopt(f, o, "sensor")
	case ClassFlag:
		flags.adopt(f, o, "sensor")
	case ClassTeam:
		teams.adopt(f, o, "sensor")
	}
}

// adopt makes an entity from a duplica, whose sensor is in the named field.
func (p *pool[T]) adopt(f *sim.Frame, o replica.Object, sensorField string) (record *T, row int) {
	if record, row = p.add(f, 0); record != nil {
		copy(schema.Bytes(record), o.Record)
		tag := &p.tags.Rows(f)[row]
		tag.ID = uint32(o.ID)
		if field := p.table.Field(sensorField); field != nil {
			tag.Sensor = uint32(field.Get(o.Record))
		}
	}
	return record, row
}
