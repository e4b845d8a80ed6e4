package client

import (
	"fmt"
	"time"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/level"
	"github.com/orrery/orrery/schema"
)

// setting is what a bubble is made from, as fetched from the node.
type setting struct {
	level *level.Level
	units map[string]map[string]float64

	// kinds is this game's declaration of each of the node's sensor kinds.
	kinds []*schema.Sensor
}

// settings fetches one setting at a time, and keeps the last.
type settings struct {
	wanted  wire.Fetch
	partial []byte
	whole   *setting
}

// get returns a bubble's setting, or nil after asking for the next chunk of it.
// An answer that comes twice is ignored.
func (s *settings) get(l *link, content, bubble string) *setting {
	if s.wanted.Content != content || s.wanted.Bubble != bubble {
		*s = settings{wanted: wire.Fetch{Content: content, Bubble: bubble}}
	}
	if s.whole == nil {
		l.send(&s.wanted)
	}
	return s.whole
}

func (s *Station) receiveChunk(now time.Time, m *wire.Chunk) {
	f := &s.settings
	if m.Fetch != f.wanted || f.whole != nil {
		return
	}
	f.partial = append(f.partial, m.Data...)
	f.wanted.Offset = uint32(len(f.partial))
	if f.wanted.Offset < min(m.Total, wire.MaxSetting) {
		s.link.send(&f.wanted)
		return
	}
	whole, err := parseSetting(f.partial, s.config.Game.Schema)
	if err != nil {
		s.stop(fmt.Errorf("%w: bubble %q: %w", ErrIncompatible, m.Bubble, err))
		return
	}
	f.whole, f.partial = whole, nil
	s.takeSeat(now)
}

func parseSetting(data []byte, declared *schema.Schema) (*setting, error) {
	var m wire.Setting
	if err := m.Unmarshal(data); err != nil {
		return nil, err
	}
	s := &setting{level: new(level.Level), units: m.Units}
	for _, name := range m.Kinds {
		kind := declared.Sensor(name)
		if kind == nil {
			return nil, fmt.Errorf("the game's schema has no sensor kind %q", name)
		}
		s.kinds = append(s.kinds, kind)
	}
	return s, s.level.UnmarshalBinary(m.Level)
}
