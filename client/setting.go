package client

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/level"
	"github.com/orrery/orrery/schema"
)

// repeatFetch is how long a station waits for a chunk before it asks again.
const repeatFetch = 2 * time.Second

// setting is what a bubble is made from, as fetched from the node.
type setting struct {
	wire.Setting
	level *level.Level

	// schema lays out every record that the station holds for the bubble. It is
	// the game's own, unless the node's is newer: see translator.
	schema *schema.Schema
}

func (s *setting) bubble(instance wire.Instance) Bubble {
	return Bubble{Level: s.level, Units: s.Units, MaxAI: int(s.MaxAI), Seed: uint64(instance)}
}

// settings holds at most two: the player's bubble, and the one that they may go to next.
type settings [2]download

type download struct {
	wire.Fetch
	asked   time.Time
	partial []byte
	whole   *setting
}

func (s *settings) find(content, bubble string) *download {
	for i := range s {
		if d := &s[i]; bubble != "" && d.Bubble == bubble && d.Content == content {
			return d
		}
	}
	return nil
}

// peek returns a bubble's setting, or nil if it is not all here.
func (s *settings) peek(content, bubble string) *setting {
	if d := s.find(content, bubble); d != nil {
		return d.whole
	}
	return nil
}

// precache fetches the settings that are wanted, in place of any others.
func (s *Station) precache(now time.Time) {
	f := &s.fireteam
	wanted := [2]string{f.Here.Bubble, f.Near.Bubble}
	if wanted[1] == "" {
		wanted[1] = s.journey.ahead
	}
	for _, bubble := range wanted {
		if bubble == "" {
			continue
		}
		d := s.settings.find(f.Content, bubble)
		if d == nil {
			d = &s.settings[slices.IndexFunc(s.settings[:], func(d download) bool {
				return d.Bubble == "" || d.Content != f.Content || !slices.Contains(wanted[:], d.Bubble)
			})]
			*d = download{Fetch: wire.Fetch{Content: f.Content, Bubble: bubble}}
		}
		if d.whole == nil && now.Sub(d.asked) >= repeatFetch {
			d.asked = now
			s.link.send(&d.Fetch)
		}
	}
}

func (s *Station) receiveChunk(now time.Time, m *wire.Chunk) {
	d := s.settings.find(m.Content, m.Bubble)
	if d == nil || d.Offset != m.Offset || d.whole != nil {
		return
	}
	d.partial = append(d.partial, m.Data...)
	d.Offset, d.asked = uint32(len(d.partial)), time.Time{}
	if d.Offset >= min(m.Total, wire.MaxSetting) {
		whole, err := parseSetting(d.partial, s.config.Game.Schema)
		if err != nil {
			s.stop(fmt.Errorf("%w: bubble %q: %w", ErrIncompatible, m.Bubble, err))
			return
		}
		d.whole, d.partial = whole, nil
	}
	s.takeSeats(now)
}

func parseSetting(data []byte, declared *schema.Schema) (*setting, error) {
	s := &setting{level: new(level.Level)}
	if err := s.Unmarshal(data); err != nil {
		return nil, err
	}
	if err := s.level.UnmarshalBinary(s.Level); err != nil {
		return nil, err
	}
	var err error
	if s.schema, err = agree(declared, s.Schema); err != nil {
		return nil, err
	}
	s.Level, s.Schema = nil, nil
	for _, exit := range s.Ways {
		if int(exit) > len(s.Exits) {
			return nil, errors.New("a way leads by an exit that it does not have")
		}
	}
	if len(s.Exits) != len(s.level.Exits) {
		return nil, errors.New("its exits are not its level's")
	}
	return s, nil
}
