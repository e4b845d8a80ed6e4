package client

import (
	"fmt"
	"slices"
	"time"

	"github.com/orrery/orrery/internal/feed"
	"github.com/orrery/orrery/internal/hosting"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
)

// host is this station's reign over a bubble.
type host struct {
	service

	// course has the simulation. Until it has begun, the host gathers what it needs: see migration.go.
	course   *hosting.Course
	elected  time.Time
	handover *wire.Handover
	offered  bool // one has come, sound or not

	// until is the last tick to simulate, once the state has been handed over.
	until uint32

	applied   uint32 // this station's own last input
	published replica.World
	feeds     []guest
	inputs    []hosting.Input // scratch
}

// guest is a peer, with the feed that its inputs arrive on.
type guest struct {
	player  schema.Player
	station wire.Station
	*feed.Feed
	asking   asking
	attested []hosting.Input
}

func newHost(now time.Time, b *bubble) *host {
	h := &host{service: b.serve(), course: hosting.New(b.setting.schema, len(b.setting.level.Places)), elected: now}
	h.record()
	return h
}

// seat brings the feeds and the course into line with the roster, given that as the node sent it.
func (h *host) seat(now time.Time, sent *wire.Roster) {
	b := h.bubble
	// A feed outlasts a dropped link, so that the peer resumes with a delta.
	h.feeds = slices.DeleteFunc(h.feeds, func(f guest) bool {
		seat := b.seat(f.player)
		return seat.Player == 0 || seat.Station != 0 && seat.Station != f.station
	})
	var heard []schema.Player
	for i, seat := range b.roster.Seats {
		if seat.Station != sent.Seats[i].Station {
			heard = append(heard, seat.Player)
		}
		if seat.Player != b.station.player && seat.Station != 0 && h.feed(seat.Player) == nil {
			h.feeds = append(h.feeds, guest{player: seat.Player, station: seat.Station, Feed: feed.Of(h.store).Feeds[seat.Player]})
		}
	}
	h.expect(now, b.roster.Stamp)
	h.course.Seat(sent, heard...)
	h.sealIfDue(now)
}

func (h *host) feed(player schema.Player) *guest {
	if i := slices.IndexFunc(h.feeds, func(f guest) bool { return f.player == player }); i >= 0 {
		return &h.feeds[i]
	}
	return nil
}

func (h *host) receiveAuth(now time.Time, m *wire.Auth) error {
	h.expect(now, m.Stamp)
	if err := h.course.Receive(m); err != nil {
		return err
	}
	if !h.course.Begun() {
		h.tryToBegin(now)
	}
	h.sealIfDue(now)
	return nil
}

// advance simulates some ticks after skipping others, and tells everyone the result.
func (h *host) advance(now time.Time, ticks, skipped int) {
	b := h.bubble
	if !h.course.Begun() {
		h.tryToBegin(now)
		return
	}
	if h.until != 0 && int32(h.course.Tick()-h.until) >= 0 {
		b.host = nil
		return
	}
	// A pause that began before the election is no part of the reign.
	h.course.Skip(uint32(min(skipped, int(now.Sub(h.elected)/TickTime))))
	h.simulate(now, ticks)
	if h.until == 0 {
		h.requestStatements(now)
		h.course.Report(now, func(report *wire.Report) { b.station.link.send(report) })
		h.sealIfDue(now)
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
		h.course.Step(h.gather())
	}
	h.course.Publish(&h.published)
	if err := h.store.Publish(&h.published); err != nil {
		b.station.stop(fmt.Errorf("%w: %w", ErrIncompatible, err))
		return
	}
	h.exchange(now)
	h.store.World(&h.world)
	b.show(now, &h.world, h.applied)
}

// gather returns each player's input for the next tick.
func (h *host) gather() []hosting.Input {
	h.inputs = h.inputs[:0]
	for input := range h.bubble.inputs.After(h.applied) {
		h.applied = input.Number
		h.inputs = append(h.inputs, hosting.Input{Player: h.bubble.station.player, Number: input.Number, Seen: input.Seen, Record: input.Record})
		break
	}
	for i := range h.feeds {
		g := &h.feeds[i]
		if record, seen, ok := g.Next(); ok {
			h.inputs = append(h.inputs, hosting.Input{Player: g.player, Number: g.Applied(), Seen: seen, Record: record})
		}
		h.inputs = h.fallBack(h.inputs, g)
	}
	return h.inputs
}
