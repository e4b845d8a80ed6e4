package world

import (
	"time"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/sensor"
)

// rekeyEvery is the least time between two changes to a seat's key on one link. Each costs everyone a roster.
const rekeyEvery = 2 * time.Second

// signer is what a station has said that it signs its inputs with.
type signer struct {
	key     wire.Key
	since   uint32
	changed time.Time
}

// rekey takes a station's word, and reports whether that is news.
func (s *signer) rekey(now time.Time, m *wire.Attend, newLink bool) bool {
	if s.key == m.Key && s.since == m.Since || !newLink && now.Sub(s.changed) < rekeyEvery {
		return false
	}
	*s = signer{m.Key, m.Since, now}
	return true
}

// view returns a seat as the roster has it. Only an audited reign has a use for keys.
func (in *instance) view(s *seat, team sensor.Team) wire.Seat {
	view := s.view(team)
	if s.present() && in.audited() {
		view.Key, view.Since = s.signer.key, s.signer.since
	}
	return view
}
