package client

import (
	"fmt"
	"slices"
	"time"

	"github.com/orrery/orrery/internal/feed"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// host is this station's reign over a bubble.
type host struct {
	service

	// live is set once the simulation is running. Until then the host gathers
	// what it needs to begin: see migration.go.
	live     bool
	elected  time.Time
	handover *wire.Handover

	// until is the last tick to simulate, once the state has been handed over.
	until uint32

	tick      uint32
	applied   uint32 // this station's own last input
	published replica.World
	feeds     []guest
	ledgers   []*ledger
	inputs    []Input // scratch
}

// guest is a peer, with the feed that its inputs arrive on.
type guest struct {
	player  schema.Player
	station wire.Station
	*feed.Feed
}

func newHost(now time.Time, b *bubble) *host {
	return &host{service: b.serve(), elected: now}
}

// seat brings the feeds, the ledgers and the simulation into line with the roster.
func (h *host) seat() {
	b := h.bubble
	// A feed outlasts a dropped link, so that the peer resumes with a delta.
	h.feeds = slices.DeleteFunc(h.feeds, func(f guest) bool {
		seat := b.seat(f.player)
		return seat.Player == 0 || seat.Station != 0 && seat.Station != f.station
	})
	var seats []Seat
	for _, seat := range b.roster.Seats {
		if !seat.Watching {
			seats = append(seats, Seat{Player: seat.Player, Team: seat.Team, Entry: seat.Entry, Away: seat.Station == 0, Moved: seat.Moved, At: seat.At})
		}
		if seat.Player != b.station.player && seat.Station != 0 && h.feed(seat.Player) == nil {
			h.feeds = append(h.feeds, guest{seat.Player, seat.Station, feed.Of(h.store).Feeds[seat.Player]})
		}
	}

	h.ledgers = slices.DeleteFunc(h.ledgers, func(l *ledger) bool { return !slices.Contains(b.roster.Teams, l.team) })
	for _, team := range b.roster.Teams {
		if h.ledger(team) == nil {
			h.ledgers = append(h.ledgers, &ledger{team: team})
		}
	}
	if h.live {
		b.simulation.Seat(seats)
		h.prune()
	}
}

func (h *host) feed(player schema.Player) *guest {
	if i := slices.IndexFunc(h.feeds, func(f guest) bool { return f.player == player }); i >= 0 {
		return &h.feeds[i]
	}
	return nil
}

func (h *host) ledger(team sensor.Team) *ledger {
	if i := slices.IndexFunc(h.ledgers, func(l *ledger) bool { return l.team == team }); i >= 0 {
		return h.ledgers[i]
	}
	return nil
}

// prune removes what belonged to activities that have gone. It waits until it
// knows all the sensors that are left.
func (h *host) prune() {
	if h.lacksAuth() {
		return
	}
	var keep []sensor.ID
	for _, l := range h.ledgers {
		for _, e := range l.entries {
			keep = append(keep, e.ID)
		}
	}
	h.bubble.simulation.Keep(keep)
}

func (h *host) lacksAuth() bool {
	return slices.ContainsFunc(h.ledgers, func(l *ledger) bool { return l.serial == 0 })
}

func (h *host) unacknowledged() bool {
	return slices.ContainsFunc(h.ledgers, func(l *ledger) bool { return l.acked < l.sequence })
}

func (h *host) held() []wire.Held {
	held := make([]wire.Held, len(h.ledgers))
	for i, l := range h.ledgers {
		held[i] = wire.Held{Team: l.team, Serial: l.serial}
	}
	return held
}

func (h *host) receiveAuth(now time.Time, m *wire.Auth) error {
	l := h.ledger(m.Team)
	if l == nil {
		return nil
	}
	if err := l.receive(m, h.bubble.setting); err != nil {
		return err
	}
	switch {
	case !h.live:
		h.tryToBegin(now)
	case m.Full:
		h.prune()
		fallthrough
	default:
		l.apply(h.bubble.simulation)
	}
	return nil
}

// advance simulates some ticks after skipping others, and tells everyone the result.
func (h *host) advance(now time.Time, ticks, skipped int) {
	b := h.bubble
	if !h.live {
		h.tryToBegin(now)
		return
	}
	if h.until != 0 && int32(h.tick-h.until) >= 0 {
		b.host = nil
		return
	}
	h.tick += uint32(skipped)
	h.simulate(now, ticks)
	if h.until == 0 {
		h.report(now)
	}
}

// simulate runs some ticks, and sends the last to each peer.
func (h *host) simulate(now time.Time, ticks int) {
	b := h.bubble
	// The host's own inputs need no buffer: it keeps only one for each tick to run.
	if stale := b.inputs.Newest() - uint32(ticks); int32(stale-h.applied) > 0 {
		h.applied = stale
	}
	for range ticks {
		h.tick++
		b.simulation.Step(h.tick, h.gather())
	}
	h.published.Reset(h.tick)
	b.simulation.Publish(&h.published)
	if err := h.store.Publish(&h.published); err != nil {
		b.station.stop(fmt.Errorf("%w: %w", ErrIncompatible, err))
		return
	}
	h.exchange(now)
	h.store.World(&h.world)
	b.show(now, &h.world, h.applied)
}

// gather returns each player's input for the next tick.
func (h *host) gather() []Input {
	h.inputs = h.inputs[:0]
	for input := range h.bubble.inputs.After(h.applied) {
		h.applied = input.Number
		h.inputs = append(h.inputs, Input{h.bubble.station.player, input.Record, input.Seen})
		break
	}
	for _, f := range h.feeds {
		if record, seen, ok := f.Next(); ok {
			h.inputs = append(h.inputs, Input{f.player, record, seen})
		}
	}
	return slices.DeleteFunc(h.inputs, func(input Input) bool { return h.bubble.seat(input.Player).Watching })
}

func (h *host) report(now time.Time) {
	b := h.bubble
	for _, l := range h.ledgers {
		if report := l.report(now, b.simulation); report != nil {
			report.Instance, report.Reign = b.Instance, h.reign
			b.station.link.send(report)
		}
	}
}
