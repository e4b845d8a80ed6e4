package client

import (
	"cmp"
	"slices"
	"time"

	"github.com/orrery/orrery/internal/feed"
)

// Network is how the action is reaching a station, in the bubble that the player sees.
type Network struct {
	// Hosting is set on the host. Its RoundTrip is then the longest to any peer,
	// it is Direct if all its links are, and it does not measure Loss.
	Hosting bool

	// RoundTrip is the time to the host and back, Loss the share of its recent
	// snapshots that were lost or overtaken, and Direct whether they avoid the relay.
	RoundTrip time.Duration
	Loss      float64
	Direct    bool

	// PlayoutDelay is how far the picture is behind the newest world.
	PlayoutDelay time.Duration

	// Corrections counts the times that the host has disagreed with the avatar's predicted motion.
	Corrections int

	// Sent and Received are bytes a second between this station and all others,
	// before compression and without the transport's headers.
	Sent, Received float64

	// Classes divides up the snapshots that a peer receives or a host sends, the largest first.
	Classes []ClassTraffic
}

// ClassTraffic is what the objects of one class cost.
type ClassTraffic struct {
	Class          string
	BytesPerSecond float64
}

// rateWindow is how long each measurement of traffic lasts.
const rateWindow = time.Second

// meter measures a station's traffic.
type meter struct {
	corrections int

	since          time.Time
	sent, received int
	bits           feed.Meter

	rates Network // of the last whole window
}

// Network measures the station's links. Nothing is counted before the first
// call, so the rates are zero for a second after it.
func (s *Station) Network(now time.Time) Network {
	if s.meter == nil {
		s.meter = &meter{bits: feed.Meter{}}
	}
	n := s.meter.rates
	n.Classes, n.Corrections = slices.Clone(n.Classes), s.meter.corrections
	b := s.shown()
	if b == nil {
		return n
	}
	n.PlayoutDelay = b.picture.playout.Delay(now)
	if b.reigning() {
		n.Hosting, n.Direct = true, len(b.host.feeds) > 0
		for _, f := range b.host.feeds {
			n.RoundTrip, n.Direct = max(n.RoundTrip, f.RoundTrip()), n.Direct && s.link.contacts.isDirect(f.player)
		}
	} else if mirror := feed.Of(b.store).Mirror; mirror != nil {
		n.RoundTrip, n.Loss, n.Direct = mirror.RoundTrip(), mirror.Loss(), s.link.contacts.isDirect(b.roster.Host)
	}
	return n
}

// tendMeter follows the feeds and mirrors as they come and go.
func (s *Station) tendMeter(now time.Time) {
	m := s.meter
	if m == nil {
		return
	}
	for b := range s.bubbles {
		bits := m.bits
		if b != s.shown() {
			bits = nil
		}
		if b.reigning() {
			for _, f := range b.host.feeds {
				f.SetMeter(bits)
			}
		} else if mirror := feed.Of(b.store).Mirror; mirror != nil {
			mirror.SetMeter(bits)
		}
	}
	if now.Sub(m.since) >= rateWindow {
		m.turn(now)
	}
}

// turn ends one window and begins the next.
func (m *meter) turn(now time.Time) {
	if seconds := now.Sub(m.since).Seconds(); !m.since.IsZero() {
		m.rates = Network{Sent: float64(m.sent) / seconds, Received: float64(m.received) / seconds}
		for class, bits := range m.bits {
			m.rates.Classes = append(m.rates.Classes, ClassTraffic{class.Name, float64(bits) / 8 / seconds})
		}
		slices.SortFunc(m.rates.Classes, func(a, b ClassTraffic) int {
			return cmp.Or(cmp.Compare(b.BytesPerSecond, a.BytesPerSecond), cmp.Compare(a.Class, b.Class))
		})
	}
	m.since, m.sent, m.received = now, 0, 0
	clear(m.bits)
}
