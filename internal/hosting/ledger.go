package hosting

import (
	"bytes"
	"fmt"
	"time"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

const (
	// reportEvery is the least time between two reports to an activity. A tick
	// that comes up to half a tick early still counts.
	reportEvery = 100 * time.Millisecond
	reportAfter = reportEvery - time.Second/60

	// repeatReport is how long a report waits to be acknowledged.
	repeatReport = time.Second

	// maxFound is how many bytes of what it found a new host reports.
	maxFound = wire.MaxRecord
)

// ledger is a host's account with one activity: its sensors, what the world
// has been told of them, and what the activity has been told in return.
type ledger struct {
	team    sensor.Team
	entries []*entry // by number, from 1

	// serial is the last Auth's, or zero while a full one is needed.
	serial uint32
	age    wire.Millis

	sequence, acked uint32

	// read and sent only pace the host, and are no part of a keyframe.
	read, sent time.Time

	// found is where the world disagreed with the sensors, once it was reconciled.
	reconciled bool
	found      []wire.Sense
}

type entry struct {
	sensor.Sensor
	debt debt

	// told is the sense state that the activity has, or will have once it
	// acknowledges the report numbered carried.
	told    []byte
	carried uint32
}

// debt is what the world has yet to be told of a sensor.
type debt uint8

const (
	settled   debt = iota
	owesAuth       // the world's own sense state stands
	owesWhole      // the world must be made to match the committed sense state too
)

// receive takes in a set of auth state.
func (l *ledger) receive(m *wire.Auth, kinds *schema.Schema, places int) error {
	if m.Age < l.age {
		return nil // it would take the world back in time
	}
	if l.age = m.Age; !m.Full && (l.serial == 0 || m.Serial != l.serial+1) {
		l.serial = 0
		return nil
	}
	l.serial, l.acked = m.Serial, max(l.acked, m.Acked)
	for _, s := range m.Sensors {
		if err := l.receiveSensor(s, kinds, places); err != nil {
			return fmt.Errorf("sensor %d from the server: %w", s.Number, err)
		}
	}
	return nil
}

func newEntry(id sensor.ID, s wire.Sensor, kinds *schema.Schema, places int) (*entry, error) {
	if int(s.Kind) >= len(kinds.Sensors) || int(s.Place) > places {
		return nil, fmt.Errorf("there is no kind %d, or no place %d", s.Kind, s.Place)
	}
	kind := kinds.Sensors[s.Kind]
	e := &entry{debt: owesWhole, told: kind.Sense.New(), Sensor: sensor.Sensor{
		ID: id, Kind: kind, Place: s.Place, Auth: kind.Auth.New(), Sense: kind.Sense.New(),
	}}
	if s.On != 0 {
		e.On = sensor.NewID(id.Team(), s.On)
	}
	return e, nil
}

func (l *ledger) receiveSensor(s wire.Sensor, kinds *schema.Schema, places int) error {
	if int(s.Number) == len(l.entries)+1 {
		e, err := newEntry(sensor.NewID(l.team, s.Number), s, kinds, places)
		if err != nil {
			return err
		}
		l.entries = append(l.entries, e)
	}
	e := l.entry(s.Number)
	if e == nil {
		return fmt.Errorf("only %d came before it", len(l.entries))
	}
	if err := e.Kind.Auth.Unpack(e.Auth, s.Auth); err != nil {
		return err
	}
	if e.debt != owesWhole && s.Generation == e.Generation {
		e.debt = owesAuth
		return nil
	}
	e.debt, e.Generation, e.carried = owesWhole, s.Generation, 0
	return e.Kind.Sense.Unpack(e.told, s.Sense)
}

func (l *ledger) entry(number uint16) *entry {
	if number == 0 || int(number) > len(l.entries) {
		return nil
	}
	return l.entries[number-1]
}

// inherit notes that a handed-over world already has a sensor. What has
// happened to it since the last commit then stands, and is reported.
func (l *ledger) inherit(applied wire.AppliedSensor) {
	if e := l.entry(applied.ID.Number()); e != nil && e.Generation == applied.Generation {
		e.debt = owesAuth
	}
}

// apply tells the world what it is owed.
func (l *ledger) apply(world Simulation) {
	var restored []*entry
	for _, e := range l.entries {
		if e.debt == settled {
			continue
		}
		copy(e.Sense, e.told)
		if e.debt == owesAuth {
			world.Read(&e.Sensor)
		} else if !l.reconciled && len(e.Sense) > 0 {
			restored = append(restored, e)
		}
		world.Apply(&e.Sensor)
		e.debt = settled
	}
	l.reconciled = len(l.entries) > 0
	l.readBack(world, restored)
}

// readBack notes the sensors that a world disagrees with although it has just
// been made to agree. No step has come between, so play cannot be the reason.
func (l *ledger) readBack(world Simulation, restored []*entry) {
	size := 0
	for _, e := range restored {
		copy(e.Sense, e.told)
		world.Read(&e.Sensor)
		state := e.Kind.Sense.Pack(nil, e.Sense)
		if !bytes.Equal(state, e.Kind.Sense.Pack(nil, e.told)) && size+len(state) <= maxFound {
			size += len(state)
			l.found = append(l.found, wire.Sense{Number: e.ID.Number(), Generation: e.Generation, State: state})
		}
		copy(e.Sense, e.told)
	}
}

// readAll reads the world, and reports whether there is news for the activity.
func (l *ledger) readAll(world Simulation) (changed bool) {
	changed = l.sequence == 0 && len(l.found) > 0
	for _, e := range l.entries {
		if len(e.Sense) == 0 {
			continue
		}
		world.Read(&e.Sensor)
		if !bytes.Equal(e.Sense, e.told) {
			copy(e.told, e.Sense)
			e.carried, changed = l.sequence+1, true
		}
	}
	if changed {
		l.sequence++
	}
	return changed
}

// report returns all that the activity has yet to acknowledge.
func (l *ledger) report() *wire.Report {
	report := &wire.Report{Team: l.team, Sequence: l.sequence}
	if l.acked == 0 {
		report.Found = l.found
	}
	for _, e := range l.entries {
		if e.carried > l.acked {
			state := e.Kind.Sense.Pack(nil, e.told)
			report.Senses = append(report.Senses, wire.Sense{Number: e.ID.Number(), Generation: e.Generation, State: state})
		}
	}
	return report
}
