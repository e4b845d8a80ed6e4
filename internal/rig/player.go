package rig

import (
	"fmt"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/standin"
	"github.com/orrery/orrery/internal/virtual"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/transport"
)

// handshake is how many one-way trips it takes to open a link.
const handshake = 4

// Player is one account on one machine.
type Player struct {
	ID   schema.Player
	Name string

	// Conditions describes the player's path to the server. It may change at any time.
	Conditions virtual.Conditions

	// Frame, if set, is how often the game runs its station, which then catches up several ticks at once.
	Frame time.Duration

	// Configure, if set, may change each new station's game and bot.
	Configure func(*client.Config)

	// Sending, if set, sees each packet as it leaves.
	Sending func(transport.Packet)

	// Tamper, if set, stands between the station and its link, as an altered game might.
	// Each packet, either way, goes on only if and when it calls pass.
	Tamper func(packet transport.Packet, outward bool, pass func())

	// Station is nil while the player's game is not running, and Link while it has none.
	Station *client.Station
	Link    *virtual.Link

	rig         *Rig
	unreachable time.Time     // until when nothing reaches the player
	unplugged   time.Time     // until when the server does not
	throttle    time.Duration // the least time between two ticks
}

// AddPlayer returns a new player, whose game is yet to be launched.
func (r *Rig) AddPlayer(conditions virtual.Conditions) *Player {
	id := schema.Player(len(r.Players) + 1)
	p := &Player{ID: id, Name: fmt.Sprintf("Bot %d", id), Conditions: conditions, rig: r}
	r.Players = append(r.Players, p)
	return p
}

const dedicatedName = "Dedicated host"

// AddDedicated returns a dedicated host's station, which is yet to be launched.
func (r *Rig) AddDedicated(conditions virtual.Conditions) *Player {
	p := r.AddPlayer(conditions)
	p.Name, p.Configure = dedicatedName, func(config *client.Config) { config.Bot = nil }
	return p
}

// Launch starts the player's game, if it is not running, with a bot at the controls.
func (p *Player) Launch() {
	if p.Station != nil {
		return
	}
	r := p.rig
	config := client.Config{Game: r.options.Game, Token: fmt.Sprintf("%d %s", p.ID, p.Name), Seed: r.Rand.Uint64() | 1}
	if declared := r.Games.Current().Schema; declared.Hash() != config.Game.Schema.Hash() {
		config.Game = client.Game{Schema: declared} // the game's own simulation is not in this program
	}
	config.Game, config.Bot = standin.Wrap(config.Game, r.Rand.Uint64())
	if r.direct != nil {
		config.Connector = simulated{}
	}
	if p.Configure != nil {
		p.Configure(&config)
	}
	station := client.NewStation(config)
	p.Station = station

	var ticked time.Time
	var tick func()
	tick = func() {
		switch now := r.Clock.Now(); {
		case p.Station != station:
		case now.Sub(ticked) < p.throttle:
			r.Clock.After(client.TickTime, tick)
		default:
			ticked = now
			r.Clock.After(max(station.Tick(now).Sub(now), p.Frame), tick)
			p.flush()
		}
	}
	r.Clock.After(time.Duration(r.Rand.Int64N(int64(client.TickTime))), tick)
}

// Kill ends the player's game without warning. The server is told that the
// link has closed, or else hears nothing more.
func (p *Player) Kill(silently bool) {
	if p.Link != nil {
		cut(p.Link, silently)
	}
	p.Station, p.Link = nil, nil
}

// Partition cuts the player off for a while: their link loses its datagrams and holds up the rest.
func (p *Player) Partition(d time.Duration) {
	p.unreachable = p.rig.Clock.Now().Add(d)
	p.Unplug(d)
}

// Unplug is a Partition from the server alone, which leaves the player their direct links.
func (p *Player) Unplug(d time.Duration) {
	p.unplugged = p.rig.Clock.Now().Add(d)
	if p.Link != nil {
		p.Link.Partition(d)
	}
}

// Stall holds up everything that the player sends and receives for a while, and loses none of it.
func (p *Player) Stall(d time.Duration) {
	p.Link.Stall(d)
	if p.rig.direct == nil {
		return
	}
	for _, e := range p.rig.direct.ends {
		if e.player == p && e.link != nil {
			e.link.Stall(d)
		}
	}
}

// Hide puts the player's game out of sight, where it ticks only so often, or back in it.
func (p *Player) Hide(hidden bool, throttle time.Duration) {
	p.throttle = throttle
	p.Station.SetHidden(hidden)
	p.flush()
}

// flush carries out the station's output.
func (p *Player) flush() {
	station := p.Station
	out := station.Output()
	for _, packet := range out.Packets {
		if p.Link != nil {
			p.send(packet)
			if p.Sending != nil {
				p.Sending(packet)
			}
		}
	}
	if p.Station != station {
		return
	}
	for _, order := range out.Direct {
		p.obey(order)
	}
	if out.Hangup && p.Link != nil {
		cut(p.Link, false)
		p.Link = nil
	}
	if out.Dial {
		p.rig.Clock.After(handshake*p.Conditions.Delay, func() { p.connect(station) })
	}
}

// send ignores errors, since a link that fails closes.
func (p *Player) send(packet transport.Packet) {
	if link := p.Link; p.Tamper == nil {
		_ = link.Send(packet)
	} else {
		p.Tamper(packet, true, func() { _ = link.Send(packet) })
	}
}

func (p *Player) connect(station *client.Station) {
	r, now := p.rig, p.rig.Clock.Now()
	switch {
	case p.Station != station:
		return
	case r.Node == nil || now.Before(p.unplugged) || p.cutOff():
		station.Closed(now)
	default:
		end := &end{player: p}
		end.link = r.Accept(&p.Conditions, end)
		p.Link = end.link
		station.Opened(now)
	}
	p.flush()
}

// end is a station's end of one link. It goes deaf once the player has another.
type end struct {
	player *Player
	link   *virtual.Link
}

func (e *end) Receive(packet transport.Packet) {
	switch p := e.player; {
	case p.Link != e.link:
	case p.Tamper == nil:
		e.deliver(packet)
	default:
		p.Tamper(packet, false, func() { e.deliver(packet) })
	}
}

func (e *end) deliver(packet transport.Packet) {
	if p := e.player; p.Link == e.link {
		p.rig.note(packet)
		p.Station.Receive(p.rig.Clock.Now(), packet)
		p.flush()
	}
}

func (e *end) Closed() {
	if p := e.player; p.Link == e.link {
		p.Link = nil
		p.Station.Closed(p.rig.Clock.Now())
	}
}
