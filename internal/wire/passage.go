package wire

import "github.com/orrery/orrery/schema"

// Passage asks a host whether a player who says that they have reached an exit
// has. The host sends it back if so, or if its game cannot tell.
type Passage struct {
	Instance Instance
	Reign    Reign
	Player   schema.Player
	Exit     uint16 // as in Travel
}

// To returns the instance that the message is for.
func (m *Passage) To() Instance { return m.Instance }

func (m *Passage) stream(s *Stream) {
	Uint(s, &m.Instance)
	Uint(s, &m.Reign)
	Uint(s, &m.Player)
	Uint(s, &m.Exit)
}
