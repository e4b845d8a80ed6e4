package cheat

import (
	"crypto/ed25519"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/rig"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
	"github.com/orrery/orrery/transport"
)

const (
	// getaway is how long a cheat gives a false report to arrive, before it pulls the cable.
	getaway = 300 * time.Millisecond

	// lyingLow is how long it then stays away, or stays hidden so as to hand over.
	lyingLow = 3 * time.Second
)

// Board makes a rig's player the cheat, from the next time that their game is launched.
func (c *Cheat) Board(r *rig.Rig, p *rig.Player) {
	l := &link{Cheat: c, rig: r, player: p}
	configure := p.Configure
	p.Configure = func(config *client.Config) {
		if configure != nil {
			configure(config)
		}
		c.Install(config)
		config.RelayOnly = config.RelayOnly || c.Kind == Perjury // so that its statements pass through tamper
	}
	p.Tamper, c.retire, c.flee = l.tamper, l.retire, l.flee
}

// link is a cheat's hold on its machine and its packets.
type link struct {
	*Cheat
	rig    *rig.Rig
	player *rig.Player

	fleeing bool
}

func (l *link) tamper(packet transport.Packet, outward bool, pass func()) {
	if relay, ok := wire.AsRelay(packet.Data); ok && outward && l.Kind == Perjury {
		l.perjure(relay.Data)
	}
	message, _ := wire.Decode(packet.Data) // what is relayed is no message
	switch m := message.(type) {
	case *wire.Answer:
		if l.Kind == Silence {
			return
		}
	case *wire.Seal:
		if l.fleeing {
			return
		}
	case *wire.Auth:
		if l.Kind == Command && l.willing() && thinOut(m) {
			l.lied()
			l.player.Station.Receive(l.rig.Clock.Now(), wire.Encode(m))
			return
		}
	}
	pass()
}

// perjure spoils a peer's statement, which then denies the inputs that it did send.
func (l *link) perjure(data []byte) {
	if kind, _, statement, _ := wire.SplitPeer(data); kind == wire.PeerStatement && len(statement) >= ed25519.SignatureSize && l.willing() {
		statement[len(statement)-ed25519.SignatureSize] ^= 1
		l.lied()
	}
}

// thinOut alters a command to place a squad, so that only one of its units appears.
func thinOut(m *wire.Auth) bool {
	for i, s := range m.Sensors {
		kind := skirmish.Schema.Sensors[s.Kind]
		var sense sensor.SquadSense
		if kind.Name == "squad" && kind.Sense.Unpack(schema.Bytes(&sense), s.Sense) == nil && sense.Alive > 1 {
			sense.Alive = 1
			m.Sensors[i].Sense = kind.Sense.Pack(nil, schema.Bytes(&sense))
			return true
		}
	}
	return false
}

func (l *link) retire() {
	p, station := l.player, l.player.Station
	hide := func(hidden bool) {
		if p.Station == station {
			p.Hide(hidden, 0)
		}
	}
	l.rig.Clock.After(0, func() { hide(true) })
	l.rig.Clock.After(lyingLow, func() { hide(false) })
}

func (l *link) flee() {
	l.fleeing = true
	l.rig.Clock.After(getaway, func() {
		l.fleeing = false
		l.player.Kill(true)
		l.rig.Clock.After(lyingLow, l.player.Launch)
	})
}
