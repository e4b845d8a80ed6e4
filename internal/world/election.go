package world

import (
	"cmp"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/wire"
)

// A host that stalls for half a second must keep its reign, and one that dies
// must lose it in about one. So no single sign deposes: a complaint or a closed
// link starts a probe, and the host goes only if it fails to answer while the
// trouble lasts, or if most of its peers have heard nothing for a long while.
const (
	// probeFor is how long a host has to answer, on top of its round trip.
	probeFor   = 400 * time.Millisecond
	probeEvery = 100 * time.Millisecond

	// longSilence is how long a peer must have heard nothing for that to count
	// against a host that fails its probe. A majority needs a little longer.
	longSilence     = 700 * time.Millisecond
	majoritySilence = 900 * time.Millisecond

	// complaintLasts is how long a complaint counts for, unless it is repeated.
	complaintLasts = 250 * time.Millisecond

	// recoverFor is how long complaints are ignored after the instance was
	// down, when every station was silent through no fault of its own.
	recoverFor = 4 * time.Second

	// disgraceFor is how long a deposed host is the last choice.
	disgraceFor = 30 * time.Second

	longestRoundTrip = 2 * time.Second
)

// standing is what the election knows of a station from others.
type standing struct {
	complained time.Time
	silence    time.Duration
	deposed    time.Time
}

// probe is the question to a host that is under suspicion.
type probe struct {
	deadline time.Time // zero when there is none
	next     time.Time
	answered time.Time
}

func (in *instance) complain(t *actor.Turn, seat *seat, silence time.Duration) {
	if !t.Now.Before(in.lenientUntil) {
		seat.complained, seat.silence = t.Now, silence
	}
}

// review keeps the best station as host.
func (in *instance) review(t *actor.Turn) {
	s := &in.state
	host := in.seat(s.Host)
	if host == nil || host.present() && host.link.Station != s.Station {
		in.elect(in.successor(t.Now, nil), nil)
		return
	}
	if t.Now.Before(in.lenientUntil) && !host.present() {
		t.WakeAt(in.lenientUntil)
		return
	}
	if !host.present() || in.troubled(t.Now, 0) > 0 {
		in.question(t, host)
	} else {
		in.probe.deadline = time.Time{}
	}
	if host.present() && !host.reluctant() && in.probe.deadline.IsZero() && in.troubled(t.Now, majoritySilence) == 0 {
		return
	}

	successor := in.successor(t.Now, host)
	switch {
	case successor == nil:
	case in.failed(t.Now, host):
		host.deposed = t.Now
		in.elect(successor, nil)
	case host.present() && host.reluctant() && !successor.reluctant() && successor.fitness.Current:
		in.elect(successor, host)
	}
}

// question probes the host, unless it has only just answered.
func (in *instance) question(t *actor.Turn, host *seat) {
	p := &in.probe
	if p.deadline.IsZero() {
		if host.present() && t.Now.Sub(p.answered) < probeEvery {
			return
		}
		p.deadline = t.Now.Add(probeFor + min(host.fitness.RoundTrip.Duration(), longestRoundTrip))
	}
	if host.present() && !t.Now.Before(p.next) {
		p.next = t.Now.Add(probeEvery)
		t.Send(host.link.Session, &wire.Probe{Instance: in.id, Reign: in.state.Reign})
	}
	if t.Now.Before(p.deadline) {
		t.WakeAt(p.deadline)
	}
}

func (in *instance) failed(now time.Time, host *seat) bool {
	unanswered := !in.probe.deadline.IsZero() && !now.Before(in.probe.deadline)
	if unanswered && (!host.present() || in.troubled(now, longSilence) > 0) {
		return true
	}
	peers := 0
	for _, seat := range in.seats {
		if seat != host && seat.present() {
			peers++
		}
	}
	unheard := in.troubled(now, majoritySilence)
	return unheard >= 2 && 2*unheard > peers
}

// troubled counts the peers that are complaining of at least so much silence.
func (in *instance) troubled(now time.Time, silence time.Duration) (n int) {
	for _, seat := range in.seats {
		if seat.complaining(now) && seat.silence >= silence {
			n++
		}
	}
	return n
}

func (s *seat) complaining(now time.Time) bool {
	return s.present() && !s.complained.IsZero() && now.Sub(s.complained) < complaintLasts
}

func (s *seat) reluctant() bool { return s.fitness.Hidden || s.fitness.Leaving }

// successor returns the best station to host other than the one given, or nil.
func (in *instance) successor(now time.Time, host *seat) (best *seat) {
	for _, seat := range in.seats {
		if seat != host && seat.present() && (best == nil || seat.compare(now, best) < 0) {
			best = seat
		}
	}
	return best
}

// compare orders candidates, the better first. One that is complaining has just
// shown that it is alive.
func (s *seat) compare(now time.Time, other *seat) int {
	worse := func(is func(*seat) bool) int {
		switch a, b := is(s), is(other); {
		case a && !b:
			return 1
		case b && !a:
			return -1
		}
		return 0
	}
	return cmp.Or(
		worse(func(s *seat) bool { return !s.deposed.IsZero() && now.Sub(s.deposed) < disgraceFor }),
		worse(func(s *seat) bool { return !s.complaining(now) }),
		worse(func(s *seat) bool { return !s.fitness.Current }),
		worse((*seat).reluctant),
		cmp.Compare(s.fitness.RoundTrip, other.fitness.RoundTrip),
	)
}

// elect begins a new reign, or leaves the instance without a host if there is
// nobody to elect. A giver hands its state over.
func (in *instance) elect(host, giver *seat) {
	s := &in.state
	if host == nil && s.Host == 0 {
		return
	}
	s.Host, s.Station, s.Giver = 0, 0, 0
	if host != nil {
		s.Reign++
		s.Host, s.Station = host.Player, host.link.Station
	}
	if giver != nil {
		s.Giver = giver.Player
	}
	for _, seat := range in.seats {
		seat.complained = time.Time{}
	}
	in.probe, in.unsaved, in.untold = probe{}, true, true
}
