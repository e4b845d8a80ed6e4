package client

import (
	"time"

	"github.com/orrery/orrery/internal/snapshot"
	"github.com/orrery/orrery/internal/wire"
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
	bubble *bubble
	host   schema.Player
	reign  wire.Reign
	tag    wire.Tag
	mirror *snapshot.Mirror

	heard      time.Time
	complained time.Time
}

func newPeer(now time.Time, b *bubble) *peer {
	p := &peer{
		bubble: b, host: b.roster.Host, reign: b.roster.Reign, tag: wire.TagOf(b.Instance, b.roster.Reign),
		mirror: snapshot.NewMirror(b.setting.schema, TickTime, b.inputs, b.applied),
	}
	p.excuse(now)
	return p
}

func (p *peer) follows(from schema.Player, tag wire.Tag) bool {
	return p != nil && p.host == from && p.tag == tag
}

func (p *peer) excuse(now time.Time) { p.heard = now.Add(settleFor) }

func (p *peer) receive(now time.Time, payload []byte) {
	fresh, err := p.mirror.Read(now, payload)
	if err != nil {
		return
	}
	p.heard = now
	if !fresh {
		return
	}
	b := p.bubble
	if p == b.peer && b.announced.reign != p.reign {
		b.host, b.former = nil, nil
		b.announce(b.roster.Giver != 0)
	}
	b.show(now, p.mirror.World(), p.mirror.Applied())
}

func (p *peer) sendInputs(now time.Time) {
	b := p.bubble
	b.station.link.relay(p.host, p.mirror.Write(b.begin(wire.PeerInputs, p.tag), now), false)
}

// watch complains of a silent host.
func (p *peer) watch(now time.Time) {
	silence := now.Sub(p.heard)
	if silence < complainAfter || now.Sub(p.complained) < complainEvery || p.bubble.station.link.switching(now, p.host) {
		return
	}
	p.complained = now
	p.bubble.station.link.send(&wire.Complaint{Instance: p.bubble.Instance, Reign: p.reign, Silence: wire.MillisOf(silence)})
}
