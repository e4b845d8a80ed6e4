package world

import (
	"math/bits"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/feed"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// A peer's word that it is starved proves nothing, so the instance escorts the
// pair: it carries copies of their packets, and reads them. Its link with the
// host is reliable and in order, and it sets marks among the peer's inputs, which
// the host must send back among its snapshots. A bad link delays a mark with all
// that is around it. So an honest host never misses one, however it stalls and
// whatever the peer sends, and a host that picks on the peer misses most.
const (
	// MaxEscorts is how many of an instance's peers are escorted at once.
	MaxEscorts = 2

	// Each escort of a peer lasts twice as long as the last, so a host that behaves
	// only while it is watched must behave nearly always. The rest lets others have a turn.
	firstEscort   = 8 * time.Second
	longestEscort = 2 * time.Minute
	escortRest    = 3 * time.Second

	// holdFor is how long a host may hold an input. A mark is sent that long after
	// the answer to the last, by when the host has run feed.EscortTicks ticks and more.
	holdFor = 200 * time.Millisecond

	// A host that misses more of the last 16 marks is starving the peer. If some of
	// those were lost, as snapshots may then have been, it fails only past missesInDoubt.
	missesAllowed = 5
	missesInDoubt = 11

	// A mark is repeated after repeatMark. A host that has answered none for markWithin has failed.
	repeatMark = time.Second
	markWithin = 7 * time.Second

	// passEvery is the least time between two replies that are passed to the host. Each has all the inputs of the last.
	passEvery = 10 * time.Millisecond

	// maxUnread is how many bytes of replies are passed between two answers, so that a peer cannot fill its host's link.
	maxUnread = 16 << 10

	// markWait is how long a mark may wait for the host's next tick.
	markWait = time.Second / 30
)

// escort is the watch on one peer and its host.
type escort struct {
	*feed.Observer
	input      *schema.Table
	peer, host mail.Link
	until      time.Time
	passed     time.Time
	unread     int

	mark     uint32
	sent     time.Time // zero once the mark is answered
	due      time.Time // when it is repeated, or the next is sent
	answered time.Time

	score
	trip time.Duration // smoothed

	attesting *attesting // nil unless a seal has called for it
}

// score has a bit for each mark, the last lowest. A doubt is one that was repeated, or followed a change of link.
type score struct{ misses, doubts uint16 }

// fromEscort handles what a station says about the serving of a peer.
func (in *instance) fromEscort(t *actor.Turn, from *seat, message any) {
	host := in.seat(in.state.Host)
	switch m := message.(type) {
	case *wire.Grievance:
		if m.Reign == in.state.Reign && from != host && host.present() && !host.Trusted {
			in.grieve(t.Now, from, host, m)
		}
	case *wire.Escort:
		switch peer := in.seat(m.Peer); {
		case peer == nil || peer.escort == nil || m.Reign != in.state.Reign:
		case from == host:
			peer.escort.Snapshot(m.Data)
			header := wire.AppendPeer(nil, wire.PeerSnapshot, wire.TagOf(in.id, m.Reign))
			t.Send(peer.link.Session, &wire.Relay{Peer: host.Player, Data: append(header, m.Data...)})
		case from == peer && host.present() && peer.escort.passes(t.Now, m.Data):
			t.Send(host.link.Session, m)
			in.attest(t, peer, host)
		}
	case *wire.Mark:
		if peer := in.seat(m.Peer); peer != nil && peer.escort != nil && in.reigns(from, m.Reign) {
			peer.escort.judge(t.Now, m)
		}
	}
}

// grieve begins an escort, unless the two links explain the peer's trouble.
func (in *instance) grieve(now time.Time, peer, host *seat, m *wire.Grievance) {
	explained := !m.Starved && m.Lag.Duration() < peer.roundTrip()+host.roundTrip()+wire.MinLag.Duration()
	if !explained {
		in.beginEscort(now, peer)
	}
}

// beginEscort does nothing if the peer must wait its turn.
func (in *instance) beginEscort(now time.Time, peer *seat) {
	if peer.escort != nil || now.Before(peer.rested) || now.Before(in.election.lenientUntil) || in.count((*seat).escorted) >= MaxEscorts {
		return
	}
	peer.escortFor = min(max(2*peer.escortFor, firstEscort), longestEscort)
	peer.escort = &escort{input: in.input, peer: peer.link, until: now.Add(peer.escortFor), answered: now, score: peer.scored}
	in.untold = true
}

func (s *seat) escorted() bool { return s.escort != nil }

// tendEscorts sends the marks that are due, and ends the escorts that are over.
func (in *instance) tendEscorts(t *actor.Turn, host *seat) {
	for _, peer := range in.seats {
		e := peer.escort
		switch {
		case e == nil:
			continue
		case peer.link != e.peer || e.attesting != nil && !peer.Entered || !t.Now.Before(e.until):
			peer.escort, peer.scored, peer.rested, in.untold = nil, e.score, t.Now.Add(escortRest), true
			continue
		case host.link != e.host:
			// What was on its way by the old link is lost. The roster must be there before a mark.
			if !e.host.Session.IsZero() {
				e.doubts |= 1
			}
			e.Observer, e.host = feed.NewObserver(e.input), host.link
			e.sent, e.due = time.Time{}, t.Now.Add(holdFor)
			e.attesting.changeLink()
		case !t.Now.Before(e.due):
			t.Send(host.link.Session, &wire.Mark{Instance: in.id, Reign: in.state.Reign, Peer: peer.Player, Number: e.nextMark(t)})
		}
		t.WakeAt(e.due)
	}
}

func (e *escort) passes(now time.Time, reply []byte) bool {
	if now.Sub(e.passed) < passEvery || e.unread+len(reply) > maxUnread || !e.Reply(reply) {
		return false
	}
	e.passed, e.unread = now, e.unread+len(reply)
	return true
}

// nextMark returns the number to send. It is random, so that a host cannot answer it before it has come.
func (e *escort) nextMark(t *actor.Turn) uint32 {
	if e.due = t.Now.Add(repeatMark); e.sent.IsZero() {
		e.Mark()
		e.attesting.mark()
		e.mark, e.sent = t.Rand.Uint32(), t.Now
	} else {
		e.doubts |= 1
	}
	return e.mark
}

func (e *escort) judge(now time.Time, m *wire.Mark) {
	if e.sent.IsZero() || m.Number != e.mark {
		return
	}
	if e.misses, e.doubts = e.misses<<1, e.doubts<<1; !e.Served(m.Tick) {
		e.misses |= 1
	}
	e.attesting.answer()
	e.trip += (now.Sub(e.sent) - e.trip) / 8
	e.sent, e.answered, e.due, e.unread = time.Time{}, now, now.Add(holdFor), 0
}

// starves reports whether an escort has shown that the host starves its peer.
func (in *instance) starves() bool {
	return in.anyEscort(func(e *escort) bool {
		return e.doubts == 0 && bits.OnesCount16(e.misses) > missesAllowed || e.attesting != nil && e.attesting.neglected
	})
}

// failsEscort reports whether an escort has gone too badly for the host to stay, though its link may be to blame.
func (in *instance) failsEscort(now time.Time) bool {
	return in.anyEscort(func(e *escort) bool {
		return now.Sub(e.answered) >= markWithin || bits.OnesCount16(e.misses) > missesInDoubt
	})
}

func (in *instance) anyEscort(is func(*escort) bool) bool {
	return in.count(func(s *seat) bool { return s.escorted() && is(s.escort) }) > 0
}

// measuredTrip returns the host's round trip as escorts find it, or zero. A host
// that delays its marks along with a peer's packets is thus at least a poor one.
func (in *instance) measuredTrip() (longest time.Duration) {
	for _, peer := range in.seats {
		if peer.escorted() {
			longest = max(longest, peer.escort.trip-markWait)
		}
	}
	return longest
}
