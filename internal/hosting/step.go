package hosting

import (
	"errors"
	"fmt"
	"slices"

	"github.com/orrery/orrery/schema"
)

// MaxSeenAge is the most ticks by which the picture that a player acted on may be said to be old.
const MaxSeenAge = 60

// Input is one player's controls for one tick.
type Input struct {
	Player schema.Player

	// Number is the station's own for it, and Seen the tick that was on its screen.
	Number, Seen uint32

	// A host gives Record, and a log has Packed.
	Record, Packed []byte

	// One that is [wire.Attested] has these and Packed, and no Number.
	Serial uint64
	Stamp  []byte
}

// InputError is an input that no honest host would have logged.
type InputError struct {
	Player schema.Player
	Err    error
}

func (e *InputError) Error() string { return fmt.Sprintf("player %d's input: %v", e.Player, e.Err) }

func (e *InputError) Unwrap() error { return e.Err }

var (
	errUnseated = errors.New("they have no avatar here")
	errSecond   = errors.New("it is their second in one tick")
)

// Step runs the next tick, with those of the inputs that may be used. It changes the slice.
func (c *Course) Step(inputs []Input) {
	if c.recorder == nil {
		c.step(slices.DeleteFunc(inputs, func(in Input) bool { return !c.plays(in.Player) }))
		return
	}
	c.simulation.Forge(inputs)
	// The simulation is given what the log will say, to the bit.
	c.makeRoom(len(inputs))
	if table := c.inputTable(); table != nil {
		for i := range inputs {
			if inputs[i].Serial == 0 {
				c.scratch.packed[i] = table.Pack(c.scratch.packed[i][:0], inputs[i].Record)
				inputs[i].Packed = c.scratch.packed[i]
			}
		}
	}
	inputs, _ = c.admit(inputs)
	c.note(&Entry{Kind: Stepped, Inputs: inputs})
	c.recorder.steps++
	c.step(inputs)
}

// Restep repeats a Stepped entry. It leaves out of it any input that may not be used, and returns the first.
func (c *Course) Restep(e *Entry) (refused *InputError) {
	c.makeRoom(len(e.Inputs))
	e.Inputs, refused = c.admit(e.Inputs)
	c.step(e.Inputs)
	return refused
}

func (c *Course) step(inputs []Input) {
	c.tick, c.ran = c.tick+1, c.ran+1
	for i := range inputs {
		age := min(uint32(max(int32(c.tick-inputs[i].Seen), 0)), MaxSeenAge, c.tick)
		inputs[i].Seen = c.tick - age
	}
	c.simulation.Step(c.tick, inputs)
}

func (c *Course) plays(player schema.Player) bool {
	seat := c.seatOf(player)
	return seat != nil && !seat.Watching
}

// inputTable returns the input that stations send, or nil.
func (c *Course) inputTable() *schema.Table {
	if len(c.schema.Inputs) == 0 {
		return nil
	}
	return c.schema.Inputs[0]
}

func (c *Course) makeRoom(inputs int) {
	for s := &c.scratch; len(s.records) < inputs; {
		var record []byte
		if table := c.inputTable(); table != nil {
			record = table.New()
		}
		s.records, s.packed = append(s.records, record), append(s.packed, nil)
	}
}

// admit unpacks a tick's inputs, and keeps those that may be used.
func (c *Course) admit(inputs []Input) (admitted []Input, refused *InputError) {
	admitted = inputs[:0]
	for _, in := range inputs {
		in.Record = c.scratch.records[len(admitted)]
		if err := c.check(&in, admitted); err == nil || c.simulation.Overlooks(err) {
			admitted = append(admitted, in)
		} else if refused == nil && c.recorder == nil {
			refused = &InputError{in.Player, err}
		}
	}
	return admitted, refused
}

func (c *Course) check(in *Input, earlier []Input) error {
	if !c.plays(in.Player) {
		return errUnseated
	}
	if slices.ContainsFunc(earlier, func(other Input) bool { return other.Player == in.Player }) {
		return errSecond
	}
	if table := c.inputTable(); table != nil {
		table.Reset(in.Record)
		if err := table.Unpack(in.Record, in.Packed); err != nil {
			return err
		}
	}
	if in.Serial != 0 {
		return c.book.UseAttested(in.Player, in.Serial)
	}
	return c.book.Use(in.Player, in.Number, in.Seen, in.Packed)
}
