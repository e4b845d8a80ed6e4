package wire

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/orrery/orrery/schema"
)

// Limits on a Setting.
const (
	MaxSetting = 32 << 20 // bytes in all
	maxUnits   = 4096     // units, and numbers in each
)

// Setting is what a station fetches before it can enter a bubble.
type Setting struct {
	// Level is a marshalled level.Level.
	Level []byte

	// Schema is the node's, in its compact form. Every record in a packet is
	// packed by its tables, and Sensor.Kind counts its sensor kinds.
	Schema []byte

	Units  map[string]map[string]float64
	MaxAI  uint16
	Public bool

	// Exits says more of each of the level's exits, and Ways gives the exit,
	// counted from 1, that leads towards each other bubble.
	Exits []Exit
	Ways  map[string]uint16

	// How long before an exit a station fetches the next setting, is Nearing, and is Imminent.
	Precache, Matchmake, GiveUp Millis
}

// Exit is where one of a level's exits leads.
type Exit struct {
	// Back is the exit that leads back, counted from 1 in the level beyond, or zero.
	Back   uint16
	Locked bool
}

// Marshal returns the setting's bytes.
func (m *Setting) Marshal() []byte {
	s := Writer(nil)
	m.stream(s)
	return s.Data()
}

// Unmarshal reads what Marshal wrote.
func (m *Setting) Unmarshal(data []byte) error {
	s := Reader(data)
	m.stream(s)
	if err := s.Err(); err != nil {
		return fmt.Errorf("a malformed setting: %w", err)
	}
	return nil
}

func (m *Setting) stream(s *Stream) {
	s.Bytes(&m.Level, MaxSetting)
	s.Bytes(&m.Schema, schema.MaxSourceSize)
	streamMap(s, &m.Units, func(numbers *map[string]float64) {
		streamMap(s, numbers, func(number *float64) {
			bits := math.Float64bits(*number)
			Uint(s, &bits)
			*number = math.Float64frombits(bits)
		})
	})
	Uint(s, &m.MaxAI)
	s.Bool(&m.Public)
	List(s, &m.Exits, math.MaxUint16, func(e *Exit, s *Stream) {
		Uint(s, &e.Back)
		s.Bool(&e.Locked)
	})
	streamMap(s, &m.Ways, func(exit *uint16) { Uint(s, exit) })
	Uint(s, &m.Precache)
	Uint(s, &m.Matchmake)
	Uint(s, &m.GiveUp)
}

// streamMap streams a list of names, in order, and then each one's value.
func streamMap[V any](s *Stream, m *map[string]V, value func(*V)) {
	names := slices.Sorted(maps.Keys(*m))
	Names(s, &names, maxUnits)
	if s.reading {
		*m = make(map[string]V, len(names))
	}
	for _, name := range names {
		v := (*m)[name]
		value(&v)
		if s.reading {
			(*m)[name] = v
		}
	}
}
