package wire

import "github.com/orrery/orrery/schema"

// Briefing is all that an activity is showing its players. It goes to each of
// them rather than to a host, since they may be in different bubbles.
type Briefing struct {
	// A mission's briefing names its Run, and a public bubble's its Instance.
	Run      uint32
	Instance Instance

	Age       Millis
	Objective Objective

	// Cues are the most recent, oldest first. A station shows each Number once.
	Cues []Cue
}

// Objective is what a fireteam should do next. Text is empty when there is nothing.
type Objective struct {
	Text string

	// The target, if any: its bubble, its kind and number there, and where it is.
	Bubble string
	Kind   string
	Sensor uint16
	Place  schema.Place

	// Deadline is the activity's age when the countdown ends, or zero.
	Deadline Millis

	// Progress fills a bar, if HasProgress, from 0 to FullProgress.
	HasProgress bool
	Progress    uint16
}

// FullProgress is the Progress of a full bar.
const FullProgress = 1000

// Cue is a line of dialogue, or the name of an effect.
type Cue struct {
	Number uint32
	At     Millis
	Effect bool
	Text   string
}

func (m *Briefing) stream(s *Stream) {
	Uint(s, &m.Run)
	Uint(s, &m.Instance)
	Uint(s, &m.Age)
	m.Objective.stream(s)
	List(s, &m.Cues, MaxCues, (*Cue).stream)
}

func (o *Objective) stream(s *Stream) {
	s.String(&o.Text, MaxText)
	s.String(&o.Bubble, MaxName)
	s.String(&o.Kind, MaxName)
	Uint(s, &o.Sensor)
	Uint(s, &o.Place)
	Uint(s, &o.Deadline)
	s.Bool(&o.HasProgress)
	Uint(s, &o.Progress)
}

func (c *Cue) stream(s *Stream) {
	Uint(s, &c.Number)
	Uint(s, &c.At)
	s.Bool(&c.Effect)
	s.String(&c.Text, MaxText)
}
