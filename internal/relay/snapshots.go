package relay

import (
	"time"

	"github.com/orrery/orrery/internal/match"
)

const (
	// A donor has donateWithin, and then must keep up slowestDonor, in bytes a
	// second. One that fails is not asked again for shunFor.
	donateWithin = 1500 * time.Millisecond
	slowestDonor = 64 << 10
	shunFor      = 10 * time.Second

	// A joiner is given an older snapshot, and has more to play, after fallBackAfter
	// if there is no donor, and after giveUpAfter if one donor after another fails.
	fallBackAfter = 2 * time.Second
	giveUpAfter   = 15 * time.Second

	// SnapshotEvery is the least time between two snapshots for one peer.
	SnapshotEvery = time.Second

	// InflatePerSecond is how many bytes of donors' states a relay checks, once it has done the
	// largest. A few kibibytes can inflate to that, and other actors wait while they do.
	InflatePerSecond = 1 << 20

	// evidenceEvery is the least time between two desyncs for which a peer is shown another's state.
	evidenceEvery = 10 * time.Second

	// A snapshot serves players until it is freshFor old, and spectators for far
	// longer, so that they cannot keep a player busy with making them.
	freshFor      = time.Second
	freshForWatch = 30 * time.Second
)

// snapshots gets states from players, one at a time, and only when someone needs one.
type snapshots struct {
	// latest is for players, and aired for spectators. Until there is one, each is that of tick zero.
	latest, aired match.Snapshot

	donor    *member
	wanted   match.Check
	asked    time.Time
	gathered match.Snapshot

	// earned is by when all that has been inflated will have been earned.
	earned time.Time
}

func (c *Core) tendSnapshots(now time.Time) {
	s := &c.snapshots
	allowed := donateWithin + time.Duration(len(s.gathered.Data))*time.Second/slowestDonor
	if s.donor != nil && (s.donor.left || now.Sub(s.asked) >= allowed) {
		s.donor.failed, s.donor, s.gathered = now, nil, match.Snapshot{}
	}
	for _, m := range c.members {
		if m.evidence.Tick != 0 && s.donor == nil {
			if now.Sub(m.shown) >= evidenceEvery && c.fetch(now, m.evidence) {
				m.shown = now
			} else {
				m.evidence = match.Check{}
			}
		}
		if m.want != 0 && m.want != m.answered && m.listening(now, SilentFor) && now.Sub(m.served) >= SnapshotEvery {
			c.serve(now, m)
		}
	}
}

// fetch asks the nearest player who has reported a checksum for its state, if there is one.
func (c *Core) fetch(now time.Time, check match.Check) bool {
	s, p := &c.snapshots, c.poll(check.Tick)
	if check.Tick == 0 || p.tick != check.Tick || s.earned.Sub(now) > inflating(match.MaxState) {
		return false
	}
	for seat, m := range c.seats {
		able := p.voted[seat] && p.sums[seat] == check.Sum && m.ready(now) && now.Sub(m.failed) >= shunFor
		if able && (s.donor == nil || m.roundTrip < s.donor.roundTrip) {
			s.donor, s.wanted, s.asked = m, check, now
		}
	}
	return s.donor != nil
}

func inflating(size int64) time.Duration { return time.Duration(size) * time.Second / InflatePerSecond }

func (c *Core) receiveSnapshot(now time.Time, from *member, part *match.Snapshot) {
	s := &c.snapshots
	if from != s.donor || part.Tick != s.wanted.Tick || !s.gathered.Gather(part) {
		return
	}
	whole := match.Snapshot{Tick: s.wanted.Tick, Sum: s.wanted.Sum, Offset: c.ends[s.wanted.Tick], Data: s.gathered.Data}
	s.donor, s.gathered = nil, match.Snapshot{}
	size, sound := whole.Measure()
	if s.earned = now.Add(max(s.earned.Sub(now), 0) + inflating(size)); !sound {
		from.failed = now
		return
	}
	if p := c.poll(whole.Tick); p.tick == whole.Tick && p.agreed() && p.leader == whole.Sum && whole.Tick > s.latest.Tick {
		s.latest = whole
	}
	for _, m := range c.seats {
		if m.evidence == s.wanted {
			m.evidence = match.Check{}
			c.sendSnapshot(m, whole)
		}
	}
}

// serve answers a member's request, or sets about getting what would.
func (c *Core) serve(now time.Time, m *member) {
	s, head := &c.snapshots, min(c.headFor(now, m), c.confirmed)
	best, fresh := s.latest, c.setup.Ticks(freshFor)
	if m.seat < 0 {
		if fresh = c.setup.Ticks(freshForWatch); s.aired.Tick+fresh < head {
			s.aired = s.latest
		}
		best = s.aired
	}
	if agreed := c.checks.agreed; best.Tick+fresh < head && (agreed.Tick == 0 || best.Tick < agreed.Tick) {
		waited := now.Sub(m.wanting)
		if waited < giveUpAfter && (s.donor != nil || c.fetch(now, agreed) || waited < fallBackAfter) {
			return
		}
	}
	if best.Tick > head {
		return // a spectator waits out the delay
	}
	best.Want, m.answered, m.served = m.want, m.want, now
	if m.outvoted {
		m.outvoted, m.alarm, m.evidence = false, 0, match.Check{}
	}
	c.sendSnapshot(m, best)
}

func (c *Core) sendSnapshot(m *member, snapshot match.Snapshot) {
	for part := range snapshot.Parts {
		c.send(m.player, part)
	}
}
