package schema

// A Sensor is a kind of state that a script cares about.
type Sensor struct {
	Name, Doc string
	Index     int     // in Schema.Sensors
	AtPlace   bool    // each one is declared at a place
	On        *Sensor // each one is declared on a sensor of this kind; or nil
	Auth      *Table  // what must be; never nil, but may have no fields
	Sense     *Table  // what is; likewise
	Commands  []Command
}

// Command returns the command with that name, or nil.
func (s *Sensor) Command(name string) *Command {
	for i := range s.Commands {
		if s.Commands[i].Name == name {
			return &s.Commands[i]
		}
	}
	return nil
}

// A Command is something that a script can tell a sensor to do.
type Command struct {
	Name, Doc   string
	Params      *Table // never nil, but may have no fields
	Resets      bool   // it assigns a sense field, and so starts a new generation
	Assignments []Assignment
}

// A Part is one of the records that a command works on.
type Part uint8

// The parts.
const (
	Auth    Part = iota // the sensor's auth state
	Sense               // the sensor's sense state
	Param               // the command's parameters
	Literal             // a record of the assignment's own, that holds a value from the source
)

// An Operand is a field of one part.
type Operand struct {
	Part  Part
	Field *Field
}

// An Assignment is one `to = from` in a command.
type Assignment struct {
	To, From Operand

	literal []byte
}

// Run performs the assignments in order, rounding each value for the field that takes it.
func (c *Command) Run(auth, sense, params []byte) {
	for i := range c.Assignments {
		a := &c.Assignments[i]
		parts := [...][]byte{Auth: auth, Sense: sense, Param: params, Literal: a.literal}
		to, dst := a.To.Field, parts[a.To.Part]
		from, src := a.From.Field.codec, parts[a.From.Part]
		n := 1
		if to.Cap > 0 {
			n = from.Len(src)
			to.codec.SetLen(dst, n)
		}
		for j := range n {
			to.codec.Store(dst, to.codec.Item(j), to.Round(from.Load(src, from.Item(j))))
		}
	}
}
