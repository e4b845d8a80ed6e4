package hosting

import "github.com/orrery/orrery/internal/wire"

// Accomplice is a simulation that is let at a course's own books. It exists so
// that package cheat can tell the lies that an altered station could, and no
// game can implement it.
type Accomplice interface {
	// Forge has a tick's inputs before they are checked, logged and used, and Overlooks why one is refused.
	Forge(inputs []Input)
	Overlooks(refusal error) bool

	// Doctor has a window before it is sealed, and Plant a handover before it is signed.
	Doctor(c *Course, w *Window, last bool)
	Plant(m *wire.Handover)
}

// honest is the accomplice of every other simulation.
type honest struct{}

func (honest) Forge([]Input)                 {}
func (honest) Overlooks(error) bool          { return false }
func (honest) Doctor(*Course, *Window, bool) {}
func (honest) Plant(*wire.Handover)          {}

func accompliceOf(simulation any) Accomplice {
	if a, ok := simulation.(Accomplice); ok {
		return a
	}
	return honest{}
}
