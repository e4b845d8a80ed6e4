package hosting

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
)

// Duplica is an object as a log has it.
type Duplica struct {
	ID     replica.ID
	Class  uint16
	Owner  schema.Player
	Packed []byte
}

// Continue begins the reign from a state that was handed over, unless that does not load.
func (c *Course) Continue(simulation Simulation, m *wire.Handover) error {
	if err := simulation.Load(m.State); err != nil {
		return err
	}
	if c.recorder != nil {
		c.note(&Entry{Kind: Continued, Handover: *m})
	}
	for _, applied := range m.Sensors {
		if l := c.ledger(applied.ID.Team()); l != nil {
			l.inherit(applied)
		}
	}
	c.begin(simulation, m.Tick)
	return nil
}

// Adopt begins the reign after a tick, from a station's duplicas.
func (c *Course) Adopt(simulation Simulation, tick uint32, duplicas *replica.World) {
	if c.recorder == nil {
		simulation.Adopt(duplicas)
		c.begin(simulation, tick)
		return
	}
	e := &Entry{Kind: Adopted, Tick: tick, Seen: duplicas.Tick}
	for o := range duplicas.All() {
		if len(e.Duplicas) < MaxDuplicas {
			e.Duplicas = append(e.Duplicas, Duplica{o.ID, uint16(o.Class.Index), o.Owner, o.Class.Pack(nil, o.Record)})
		}
	}
	c.note(e)
	c.Readopt(simulation, e)
}

// Readopt repeats an Adopted entry. Duplicas are the host's word alone, so it
// takes none that no station could have had, and none at all in a bare reign.
func (c *Course) Readopt(simulation Simulation, e *Entry) {
	world := replica.World{Tick: e.Seen}
	last, room := int64(-1), wire.MaxState
	for _, d := range e.Duplicas {
		if c.roster.Bare || c.roster.Reign == 1 || int64(d.ID) <= last || d.ID.Created() || int(d.Class) >= len(c.schema.Classes) {
			continue
		}
		class := c.schema.Classes[d.Class]
		if room -= class.Size; room < 0 {
			break
		}
		if record := class.New(); class.Unpack(record, d.Packed) == nil {
			world.Add(replica.Object{ID: d.ID, Class: class, Owner: d.Owner, Record: record})
			last = int64(d.ID)
		}
	}
	simulation.Adopt(&world)
	c.begin(simulation, e.Tick)
}

// begin reconciles a simulation with the roster and the sensors.
func (c *Course) begin(simulation Simulation, tick uint32) {
	c.simulation, c.tick = simulation, tick
	simulation.Seat(c.roster.Seats)
	c.prune()
	for _, l := range c.ledgers {
		l.apply(simulation)
	}
}

// Handover returns the whole state, and the sensors that it reflects.
func (c *Course) Handover() *wire.Handover {
	m := &wire.Handover{Tick: c.tick, State: c.simulation.Save(nil)}
	for _, l := range c.ledgers {
		for _, e := range l.entries {
			m.Sensors = append(m.Sensors, wire.AppliedSensor{ID: e.ID, Generation: e.Generation})
		}
	}
	c.simulation.Plant(m)
	return m
}

// DigestOf is of as much of a handover as reaches the heir's simulation.
func DigestOf(m *wire.Handover) wire.Digest {
	return sha256.Sum256((&wire.Handover{Tick: m.Tick, State: m.State, Sensors: m.Sensors}).Append(nil))
}

// Sign has a giver answer for the state that it hands to a roster's host.
// Otherwise the two could each say that the other had doctored it.
func Sign(key ed25519.PrivateKey, roster *wire.Roster, m *wire.Handover) {
	m.Signature = ed25519.Sign(key, handing(roster, m))
}

func handing(roster *wire.Roster, m *wire.Handover) []byte {
	digest := DigestOf(m)
	text := binary.LittleEndian.AppendUint64([]byte("orrery handover"), uint64(roster.Instance))
	return append(binary.LittleEndian.AppendUint32(text, uint32(roster.Reign)), digest[:]...)
}

// Giver returns the seat of the last reign's host, as it last was before this one began.
func (c *Course) Giver() wire.Seat { return c.giver }

// Genuine reports whether a handover has the giver's signature.
func (c *Course) Genuine(m *wire.Handover) bool {
	return c.giver.Key != wire.Key{} && ed25519.Verify(c.giver.Key[:], handing(&c.roster, m), m.Signature)
}
