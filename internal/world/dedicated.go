package world

import (
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/mail"
)

const (
	// unfitAt is the cost from which a player is not fit to host.
	unfitAt = 250 * time.Millisecond

	// awaitHost is how long a dedicated host has to take its seat, or to come back to it.
	awaitHost = 5 * time.Second

	// spareFor is how long a player must have been fit before a dedicated host gives way to them.
	spareFor = 30 * time.Second
)

// hiring is what an instance remembers of its dealings with the pool.
type hiring struct {
	asked  mail.Hire
	again  time.Time
	needed time.Time // when a dedicated host was last needed
}

// stations yields every seat: the players', then the dedicated hosts'.
func (in *instance) stations(yield func(*seat) bool) {
	for _, seat := range in.seats {
		if !yield(seat) {
			return
		}
	}
	for _, seat := range in.state.Dedicated {
		if !yield(seat) {
			return
		}
	}
}

// mayHost reports whether the bubble's setting lets a station host.
func (in *instance) mayHost(s *seat) bool {
	return s.Trusted || in.bubble.Host != content.DedicatedHost
}

// needsDedicated reports whether a dedicated host should have the bubble.
func (in *instance) needsDedicated(now time.Time) bool {
	if in.state.Closed || in.bubble.Host != content.FallbackHost {
		return !in.state.Closed && in.bubble.Host == content.DedicatedHost
	}
	present := in.count((*seat).present)
	fit := in.count(func(s *seat) bool {
		return s.present() && !s.fitness.Retiring && !s.disgraced(now) && in.cost(s) < unfitAt
	})
	// A player alone has no latency to themselves, however poor their link.
	if present > 1 && fit == 0 || now.Before(in.election.lenientUntil) && len(in.state.Dedicated) > 0 {
		in.hiring.needed = now
	}
	return !in.hiring.needed.IsZero() && now.Sub(in.hiring.needed) < spareFor
}

// hire keeps one working dedicated host for as long as one is needed.
func (in *instance) hire(t *actor.Turn) {
	if in.bubble.Host == content.PlayerHost {
		return
	}
	s, h, needed := &in.state, &in.hiring, in.needsDedicated(t.Now)
	ask := mail.Hire{Content: s.Content, Bubble: s.Bubble, More: needed}
	s.Dedicated = slices.DeleteFunc(s.Dedicated, func(seat *seat) bool {
		if seat.present() || seat.seen.IsZero() {
			seat.seen = t.Now
		}
		seat.spare = !needed
		working := needed && t.Now.Sub(seat.seen) < awaitHost && !seat.fitness.Retiring && !seat.disgraced(t.Now)
		if !working && (seat.Player != s.Host || s.Closed) && (seat.Player != s.Giver || t.Now.Sub(in.election.elected) >= awaitHost) {
			in.unsaved, in.untold = true, true
			return true
		}
		gone := seat.Player == s.Host && in.failing(t.Now, seat) // so its successor is sent for now
		ask.Keep, ask.More = append(ask.Keep, seat.Player), ask.More && (!working || gone)
		return false
	})

	changed := ask.More != h.asked.More || !slices.Equal(ask.Keep, h.asked.Keep)
	if !changed && !ask.More && len(ask.Keep) == 0 {
		return
	}
	if changed || !t.Now.Before(h.again) {
		h.asked, h.again = ask, t.Now.Add(censusEvery)
		if ask.More || slices.ContainsFunc(s.Dedicated, func(s *seat) bool { return !s.present() }) {
			h.again = t.Now.Add(repeatAfter / 2)
		}
		t.Send(mail.Pool, ask)
	}
	t.WakeAt(h.again)
}

func (in *instance) hired(m mail.Hired) {
	if in.hiring.asked.More && in.seat(m.Player) == nil {
		in.state.Dedicated = append(in.state.Dedicated, &seat{Player: m.Player, Name: m.Name, Watching: true, Trusted: true})
		in.unsaved, in.untold = true, true
	}
}
