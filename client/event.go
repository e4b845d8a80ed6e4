package client

import "github.com/orrery/orrery/schema"

// maxEvents is how many events are kept for a game that does not ask. The oldest go first.
const maxEvents = 256

// Event is something that happens once. It is one of the types below, or of
// those that a later version adds.
type Event interface{ event() }

// Dialogue is a line that the mission shows.
type Dialogue struct{ Text string }

// Effect is a named sight or sound that the mission asks for.
type Effect struct{ Name string }

// Reward is a rise in the player's inventory.
type Reward struct {
	Item  string
	Count int64
}

// HostChanged says that the player's bubble has a new host. [Station.Status]
// already names it.
type HostChanged struct {
	Host schema.Player

	// Graceful is set when the last host handed its state over.
	Graceful bool
}

// Invited says that a player asks this one to [Station.Join] their fireteam.
type Invited struct {
	From schema.Player
	Name string
	Code string
}

// Arrived says that the player is now shown in another bubble, or has been
// Moved to another instance of the same one.
type Arrived struct {
	Bubble string
	Moved  bool
}

// Refused says why a request such as Play or Join was not carried out.
type Refused struct{ Reason string }

func (Dialogue) event()    {}
func (Effect) event()      {}
func (Reward) event()      {}
func (HostChanged) event() {}
func (Invited) event()     {}
func (Arrived) event()     {}
func (Refused) event()     {}

// Events returns what has happened since the last call.
func (s *Station) Events() []Event {
	events := s.events
	s.events = nil
	return events
}

func (s *Station) emit(e Event) {
	if len(s.events) == maxEvents {
		s.events = s.events[1:]
	}
	s.events = append(s.events, e)
}
