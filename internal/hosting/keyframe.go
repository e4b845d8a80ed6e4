package hosting

import (
	"errors"
	"fmt"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/sensor"
)

// Keyframe returns all that the rest of the reign depends on: the simulation's
// state, and then the course's own. The scratch space is the caller's to keep.
func (c *Course) Keyframe(scratch *[]byte) []byte {
	state := c.simulation.Save((*scratch)[:0])
	size, s := uint32(len(state)), wire.Writer(state)
	c.stream(s)
	*scratch = s.Data()

	s = wire.Writer(nil)
	wire.Uint(s, &size)
	s.Sparse(scratch)
	return s.Data()
}

// Restore makes a new course go on from a keyframe, which it does not trust.
func (c *Course) Restore(simulation Simulation, keyframe []byte) error {
	var (
		size  uint32
		whole []byte
	)
	s := wire.Reader(keyframe)
	wire.Uint(s, &size)
	if s.Sparse(&whole); s.Err() != nil {
		return s.Err()
	}
	if int64(size) > int64(len(whole)) {
		return errors.New("it is shorter than its state")
	}
	s = wire.Reader(whole[size:])
	if c.stream(s); s.Err() != nil {
		return s.Err()
	}
	c.simulation = simulation
	return simulation.Load(whole[:size:size])
}

func (c *Course) stream(s *wire.Stream) {
	wire.Uint(s, &c.tick)
	wire.Uint(s, &c.ran)
	StreamRoster(s, &c.sent)
	s.Bytes(&c.sent.Stamp, wire.MaxStamp)
	StreamRoster(s, &c.roster)
	c.book.Stream(s)
	wire.List(s, &c.ledgers, wire.MaxSeats+1, func(l **ledger, s *wire.Stream) {
		if s.Reading() {
			*l = new(ledger)
		}
		c.streamLedger(s, *l)
	})
}

func (c *Course) streamLedger(s *wire.Stream, l *ledger) {
	wire.Uint(s, &l.team)
	wire.Uint(s, &l.serial)
	wire.Uint(s, &l.age)
	wire.Uint(s, &l.sequence)
	wire.Uint(s, &l.acked)
	s.Bool(&l.reconciled)
	wire.List(s, &l.found, wire.MaxSensors, (*wire.Sense).Stream)
	var number uint16
	wire.List(s, &l.entries, wire.MaxSensors, func(at **entry, s *wire.Stream) {
		number++
		var head wire.Sensor
		if e := *at; e != nil {
			head = wire.Sensor{Kind: uint16(e.Kind.Index), Place: e.Place, On: e.On.Number()}
		}
		wire.Uint(s, &head.Kind)
		wire.Uint(s, &head.Place)
		if wire.Uint(s, &head.On); s.Err() != nil {
			return
		}
		if s.Reading() {
			var err error
			if *at, err = newEntry(sensor.NewID(l.team, number), head, c.schema, c.places); err != nil {
				s.Fail(fmt.Errorf("sensor %d: %w", number, err))
				return
			}
		}
		(*at).stream(s)
	})
}

// stream has the records as they are, since a simulation may leave in them what packing would round.
func (e *entry) stream(s *wire.Stream) {
	wire.Uint(s, &e.Generation)
	wire.Uint(s, &e.debt)
	wire.Uint(s, &e.carried)
	s.Fixed(e.Auth)
	s.Fixed(e.Sense)
	s.Fixed(e.told)
}
