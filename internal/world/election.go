package world

import (
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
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
	// against a host that fails its probe. One peer alone may be lying, so the
	// probe must then have gone unanswered as long. A majority needs a little longer.
	longSilence     = 700 * time.Millisecond
	majoritySilence = 900 * time.Millisecond

	// complaintLasts is how long a complaint counts for, unless it is repeated.
	complaintLasts = 250 * time.Millisecond

	// recoverFor is how long complaints are ignored after the instance was
	// down, when every station was silent through no fault of its own. A host
	// that is asked to move to another node has as long.
	recoverFor = 4 * time.Second

	// A working host gives way to a better only if that one has been better by
	// so much for so long, and not early in its reign. So hosts do not flap.
	betterBy      = 80 * time.Millisecond
	betterFor     = 15 * time.Second
	shortestReign = time.Minute
)

// election is what an instance remembers while it judges its host.
type election struct {
	elected time.Time
	probe   probe

	// lenientUntil is when a host must be back by, after the node's own outage or drain.
	lenientUntil time.Time

	// bettered is since when another station would have made a much better host.
	bettered time.Time
}

// standing is what the election knows of a station from others.
type standing struct {
	complained time.Time
	silence    time.Duration
	deposed    time.Time

	// escort is the one under way, and escortFor and scored are of the last. No other begins before rested.
	escort    *escort
	escortFor time.Duration
	scored    score
	rested    time.Time

	service service

	// starver is set once an escort has shown that the station, as host, starved a peer.
	starver bool
}

// probe is the question to a host that is under suspicion.
type probe struct {
	deadline time.Time // zero when there is none
	next     time.Time
	answered time.Time
}

func (in *instance) complain(t *actor.Turn, seat *seat, silence time.Duration) {
	if !t.Now.Before(in.election.lenientUntil) {
		seat.complained, seat.silence = t.Now, silence
	}
}

// excuse gives a player who is the host time to change links.
func (in *instance) excuse(now time.Time, player schema.Player) {
	if player == in.state.Host {
		in.election.lenientUntil = now.Add(recoverFor)
	}
}

// review keeps the best station as host.
func (in *instance) review(t *actor.Turn) {
	s := &in.state
	host := in.seat(s.Host)
	if host == nil || host.present() && host.link.Station != s.Station {
		in.elect(t, in.survivor(t.Now, nil), nil)
		return
	}
	if t.Now.Before(in.election.lenientUntil) && !host.present() {
		t.WakeAt(in.election.lenientUntil)
		return
	}
	if !host.present() || in.troubled(t.Now, 0) > 0 {
		in.question(t, host)
	} else {
		in.election.probe.deadline = time.Time{}
	}
	in.tendEscorts(t, host)
	successor := in.successor(t.Now, host)
	switch {
	case successor == nil:
	case in.starves():
		host.starver = true
		in.elect(t, successor, nil)
	case in.failed(t.Now, host):
		host.deposed = t.Now
		in.elect(t, in.survivor(t.Now, host), nil)
	case host.present() && in.givesWay(t.Now, host, successor):
		in.elect(t, successor, in.giver(host, successor))
	}
}

// givesWay reports whether a working host should hand over to a successor.
func (in *instance) givesWay(now time.Time, host, successor *seat) bool {
	e := &in.election
	settled := now.Sub(e.elected) >= shortestReign // after which a host cannot stay by saying that it lacks the world
	ready := (host.fitness.Current || settled) && successor.fitness.Current && !successor.disgraced(now)
	order := in.precedence(successor, host)
	if !ready || order != 0 || in.cost(host)-in.cost(successor) < betterBy {
		e.bettered = now
	}
	if order != 0 {
		return ready && order < 0
	}
	return now.Sub(e.bettered) >= betterFor && settled
}

// question probes the host, unless it has only just answered.
func (in *instance) question(t *actor.Turn, host *seat) {
	p := &in.election.probe
	if p.deadline.IsZero() {
		if host.present() && t.Now.Sub(p.answered) < probeEvery {
			return
		}
		p.deadline = t.Now.Add(probeFor + host.roundTrip())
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
	if deadline := in.election.probe.deadline; !deadline.IsZero() && !now.Before(deadline) {
		witnesses := in.troubled(now, longSilence)
		if !host.present() || witnesses > 1 || witnesses == 1 && now.Sub(deadline) >= longSilence-probeFor {
			return true
		}
	}
	if in.failsEscort(now) && !now.Before(in.election.lenientUntil) {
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

// failing reports whether the host is likely to be deposed soon. A peer's word is
// not enough for that: the host must also have used half its time for a probe.
func (in *instance) failing(now time.Time, host *seat) bool {
	if !host.present() {
		return !now.Before(in.election.lenientUntil)
	}
	deadline := in.election.probe.deadline
	return in.troubled(now, longSilence) > 0 && !deadline.IsZero() && deadline.Sub(now) <= probeFor/2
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

// elect begins a new reign, or leaves the instance without a host if there is
// nobody to elect. A giver hands its state over.
func (in *instance) elect(t *actor.Turn, host, giver *seat) {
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
	for seat := range in.stations {
		seat.standing = standing{deposed: seat.deposed, starver: seat.starver}
	}
	in.election = election{elected: t.Now, bettered: t.Now, lenientUntil: in.election.lenientUntil}
	in.unsaved, in.untold = true, true
}
