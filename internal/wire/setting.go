package wire

import (
	"fmt"
	"maps"
	"math"
	"slices"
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

	// Kinds names the game's sensor kinds, in the order that Sensor.Kind counts them.
	Kinds []string

	Units map[string]map[string]float64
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
	List(s, &m.Kinds, math.MaxUint16, func(kind *string, s *Stream) { s.String(kind, MaxName) })
	streamMap(s, &m.Units, func(numbers *map[string]float64) {
		streamMap(s, numbers, func(number *float64) {
			bits := math.Float64bits(*number)
			Uint(s, &bits)
			*number = math.Float64frombits(bits)
		})
	})
}

// streamMap streams a list of names, in order, and then each one's value.
func streamMap[V any](s *Stream, m *map[string]V, value func(*V)) {
	names := slices.Sorted(maps.Keys(*m))
	List(s, &names, maxUnits, func(name *string, s *Stream) { s.String(name, MaxName) })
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
