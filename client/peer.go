package client

import (
	"time"

	"github.com/orrery/orrery/internal/feed"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
)

const (
	// complainAfter is how long a peer bears its host's silence before it tells
	// the node. A complaint only starts a probe, so it can afford to be early.
	complainAfter = 300 * time.Millisecond
	complainEvery = 2 * TickTime

	// settleFor is the extra time that a host has after an election, or after
	// this station's own link was down.
	settleFor = time.Second
)

// peer follows another station's reign.
type peer struct {
	service
	host schema.Player

	heard      time.Time
	complained time.Time
	treatment  treatment
	notary     notary
}

func newPeer(now time.Time, b *bubble) *peer {
	p := &peer{service: b.serve(), host: b.roster.Host}
	p.excuse(now)
	return p
}

func (p *peer) mirror() *feed.Mirror { return feed.Of(p.store).Mirror }

func (p *peer) excuse(now time.Time) {
	p.heard = now.Add(settleFor)
	p.treatment = treatment{since: p.heard}
}

// advance is a tick's work.
func (p *peer) advance(now time.Time) {
	p.remember()
	p.exchange(now)
	p.watch(now)
	p.grieve(now)
}

func (p *peer) receive(now time.Time, packet replica.Packet) {
	fresh, err := p.store.Receive(now, packet)
	if err != nil || packet.Peer != p.host || packet.Kind != replica.Snapshot {
		return
	}
	p.heard = now
	if !fresh {
		return
	}
	b := p.bubble
	p.treatment.note(b.inputs.Newest() - p.mirror().Applied())
	if p == b.peer && b.announced.reign != p.reign {
		b.host, b.former = nil, nil
		b.announce(b.roster.Giver != 0)
	}
	p.store.World(&p.world)
	b.show(now, &p.world, p.mirror().Applied())
}

// watch complains of a silent host, or of one that is heard directly but is silent
// to the node. The node would otherwise not know until that link timed out.
func (p *peer) watch(now time.Time) {
	l := &p.bubble.station.link
	silence := l.contacts.overdue(now, p.host)
	if !l.switching(now, p.host) {
		silence = max(silence, now.Sub(p.heard))
	}
	if silence < complainAfter || now.Sub(p.complained) < complainEvery {
		return
	}
	p.complained = now
	l.send(&wire.Complaint{Instance: p.bubble.Instance, Reign: p.reign, Silence: wire.MillisOf(silence)})
}
