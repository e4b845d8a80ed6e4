package client

import (
	"slices"
	"time"

	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// briefing is what an activity is showing.
type briefing struct {
	objective wire.Objective
	began     time.Time // when the activity's age was zero, by this station's clock
	shown     uint32    // the last cue
}

// standing is where the player was when their last mission ended. The node may have the next go on from there.
type standing struct {
	bubble string
	at     fixed.Vec3
}

func (s *Station) setFireteam(now time.Time, m *wire.Fireteam) {
	if m.Code != s.fireteam.Code || m.Run != s.fireteam.Run {
		if b := s.here; b != nil && b.latest != nil {
			s.stood.bubble = b.Bubble
			s.stood.at, _, _ = b.locate()
		}
		// Even in the same instance, a new mission is a new seat.
		for b := range s.bubbles {
			b.abdicate(now)
		}
		s.briefing, s.journey, s.here, s.near = briefing{}, journey{clear: s.commands.resuming && s.fireteam.Code == ""}, nil, nil
	}
	// The node lets a new link reach an instance only once it has named it.
	if s.commands.resuming {
		for b := range s.bubbles {
			b.resume(now)
		}
	}
	s.fireteam, s.commands.resuming = *m, false
	s.takeSeats(now)
}

func (s *Station) isMember(player schema.Player) bool {
	return slices.ContainsFunc(s.fireteam.Members, func(m wire.Member) bool { return m.Player == player })
}

// takeSeats puts the station where its fireteam says it is, as far as it has the settings.
func (s *Station) takeSeats(now time.Time) {
	f := &s.fireteam
	s.precache(now)
	here, near := s.bubble(f.Here.Instance), s.bubble(f.Near.Instance)
	if here == nil || here != s.here {
		s.journey.begin(now, s.here, f.Here.Bubble)
	}
	for b := range s.bubbles {
		if b != here && b != near {
			b.abdicate(now)
		}
	}
	s.here, s.near = here, near
	for _, seat := range []struct {
		at    wire.Location
		taken **bubble
	}{{f.Here, &s.here}, {f.Near, &s.near}} {
		setting := s.settings.peek(f.Content, seat.at.Bubble)
		if *seat.taken != nil || setting == nil {
			continue
		}
		b, err := newBubble(s, seat.at, setting)
		if err != nil {
			s.stop(err)
			return
		}
		if *seat.taken = b; b == s.here {
			b.carried = s.carry(b.Bubble)
		}
		b.attend(now)
	}
}

// carry returns where the player has just stood in another instance of a bubble, or zero.
func (s *Station) carry(bubble string) (at fixed.Vec3) {
	if s.near != nil && s.near.Bubble == bubble {
		at, _, _ = s.near.locate()
	} else if s.stood.bubble == bubble {
		at = s.stood.at
	}
	s.stood = standing{}
	return at
}

func (s *Station) setBriefing(now time.Time, m *wire.Briefing) {
	b := &s.briefing
	if m.Instance != 0 {
		if s.here == nil || s.here.Instance != m.Instance {
			return
		}
		b = &s.here.briefing
	} else if m.Run != s.fireteam.Run {
		return
	}
	b.objective, b.began = m.Objective, now.Add(-m.Age.Duration())
	for _, cue := range m.Cues {
		switch {
		case cue.Number <= b.shown:
			continue
		case cue.Effect:
			s.emit(Effect{cue.Text})
		default:
			s.emit(Dialogue{cue.Text})
		}
		b.shown = cue.Number
	}
}

// setCharacter finds rewards by comparing, so that one granted while the link
// was down is still announced, and none twice.
func (s *Station) setCharacter(m *wire.Character) {
	if s.character != nil && s.character.Name == m.Name {
		before := amounts(s.character.Items)
		for _, item := range m.Items {
			if gain := item.Count - before[item.Name]; gain > 0 {
				s.emit(Reward{item.Name, gain})
			}
		}
	}
	s.character = m
}
