package world

import (
	"cmp"
	"time"
)

// A station's cost as a host is a time: its round trip, and its other faults
// counted as the delay that would be about as bad to play with.
const (
	costOfLoss      = 2 * time.Millisecond // for each thousandth of packets
	costOfSlowness  = 5                    // times what a frame takes beyond smoothFrame
	costOfNoUplink  = 500 * time.Millisecond
	smoothFrame     = 20 * time.Millisecond
	uplinkPerPeer   = 64 // kilobits a second
	longestMeasured = 2 * time.Second

	// disgraceFor is how long a deposed host is the last choice.
	disgraceFor = 30 * time.Second
)

func (s *seat) roundTrip() time.Duration {
	return min(s.fitness.Quality.RoundTrip.Duration(), longestMeasured)
}

// cost returns how poor a host a station would make.
func (in *instance) cost(s *seat) time.Duration {
	quality := s.fitness.Quality
	cost := s.roundTrip() + costOfSlowness*max(min(quality.FrameTime.Duration(), longestMeasured)-smoothFrame, 0)
	if s.Player == in.state.Host {
		cost = max(cost, in.measuredTrip())
	}

	// Peers measure the loss of the host's snapshots. What they all lose is the host's doing.
	loss, witnesses := uint16(1000), 0
	for _, peer := range in.seats {
		if peer.present() && peer.Player != in.state.Host {
			loss, witnesses = min(loss, peer.fitness.Quality.Loss), witnesses+1
		}
	}
	switch {
	case witnesses < 2: // one peer cannot tell whose link it is
	case s.Player == in.state.Host:
		cost += costOfLoss * time.Duration(loss)
	default:
		cost += costOfLoss * time.Duration(min(quality.Loss, 1000)-min(loss, quality.Loss))
	}

	if need := uint32(witnesses * uplinkPerPeer); quality.Uplink != 0 && quality.Uplink < need {
		cost += costOfNoUplink * time.Duration(need-quality.Uplink) / time.Duration(need)
	}
	return cost
}

// reluctance ranks how soon a station will stop being able to host. Zero is
// not soon, and a dedicated host that is needed comes before that. An outdated
// game loses what it does not know of, so even a player who is leaving comes first.
func (s *seat) reluctance() int {
	switch {
	case s.fitness.Retiring:
		return 5
	case s.Trusted && !s.spare:
		return -1
	case !s.playing():
		return 4
	case s.fitness.Outdated && s.fitness.Leaving:
		return 3
	case s.fitness.Outdated:
		return 2
	case s.fitness.Leaving:
		return 1
	}
	return 0
}

// successor returns the best station to host other than the one given, or nil.
func (in *instance) successor(now time.Time, host *seat) *seat {
	return in.best(now, host, func(*seat) bool { return true })
}

// survivor is the successor of a host that has failed, as others may have with
// it. One that is complaining has just shown that it is alive.
func (in *instance) survivor(now time.Time, host *seat) *seat {
	return in.best(now, host, func(s *seat) bool { return s.complaining(now) })
}

func (in *instance) best(now time.Time, host *seat, alive func(*seat) bool) (best *seat) {
	for seat := range in.stations {
		if seat != host && seat.present() && in.mayHost(seat) && (best == nil || in.compare(now, seat, best, alive) < 0) {
			best = seat
		}
	}
	return best
}

// compare orders candidates, the better first.
func (in *instance) compare(now time.Time, a, b *seat, alive func(*seat) bool) int {
	return cmp.Or(
		trueFirst(!a.barred, !b.barred),
		trueFirst(!a.disgraced(now), !b.disgraced(now)),
		trueFirst(alive(a), alive(b)),
		trueFirst(a.fitness.Current, b.fitness.Current),
		in.precedence(a, b),
		cmp.Compare(in.cost(a), in.cost(b)),
	)
}

// precedence orders stations by what outweighs any cost: how long each can host,
// and then whether its reign would prove anything.
func (in *instance) precedence(a, b *seat) int {
	return cmp.Or(cmp.Compare(a.reluctance(), b.reluctance()), trueFirst(in.provable(a), in.provable(b)))
}

func (s *seat) disgraced(now time.Time) bool {
	return s.barred || s.starver || !s.deposed.IsZero() && now.Sub(s.deposed) < disgraceFor
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
