package client

import (
	"time"

	"github.com/orrery/orrery/internal/wire"
)

// briefing is what the mission is showing.
type briefing struct {
	run       uint32
	objective wire.Objective
	began     time.Time // when the activity's age was zero, by this station's clock
	shown     uint32    // the last cue
}

func (s *Station) setFireteam(now time.Time, m *wire.Fireteam) {
	if m.Code != s.fireteam.Code || m.Run != s.briefing.run {
		s.briefing = briefing{run: m.Run}
	}
	// The node lets a new link reach an instance only once it has named it.
	if s.commands.resuming && s.here != nil {
		s.here.resume(now)
	}
	s.fireteam, s.commands.resuming = *m, false
	s.takeSeat(now)
}

// takeSeat moves the station to where its fireteam says it is, once it has the setting.
func (s *Station) takeSeat(now time.Time) {
	where := s.fireteam.Here
	if s.here != nil && s.here.Location == where {
		return
	}
	s.here = nil
	if where.Instance == 0 {
		return
	}
	setting := s.settings.get(&s.link, s.fireteam.Content, where.Bubble)
	if setting == nil {
		return
	}
	here, err := newBubble(s, where, setting)
	if err != nil {
		s.stop(err)
		return
	}
	s.here = here
	here.attend(now)
}

func (s *Station) setBriefing(now time.Time, m *wire.Briefing) {
	b := &s.briefing
	if m.Run != b.run {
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

// setInventory finds rewards by comparing, so that one granted while the link
// was down is still announced, and none twice.
func (s *Station) setInventory(m *wire.Inventory) {
	before := s.inventory
	s.inventory = make(map[string]int64, len(m.Items))
	for _, item := range m.Items {
		s.inventory[item.Name] = item.Count
		if gain := item.Count - before[item.Name]; gain > 0 && before != nil {
			s.emit(Reward{item.Name, gain})
		}
	}
}
