package client

import (
	"slices"
	"time"

	"github.com/orrery/orrery/internal/feed"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
)

func (s *Station) newStore(setting *setting) (*replica.Store, error) {
	config := s.config.Game.Replication
	config.Schema, config.Tick, config.PacketSize = setting.schema, TickTime, wire.MaxRelayed-wire.PeerHeader
	return replica.NewStore(config, s.player)
}

// seatStore gives the store the roster. If a reign has ended, whoever served it goes on with a store of its own.
func (b *bubble) seatStore(now time.Time) {
	roster := replica.Roster{Reign: uint32(b.roster.Reign), Host: b.roster.Host}
	for _, seat := range b.roster.Seats {
		roster.Members = append(roster.Members, replica.Member{
			Player: seat.Player, Session: uint32(seat.Station), Team: uint32(seat.Team), Trusted: seat.Trusted, Away: seat.Station == 0,
		})
	}
	if roster.Host != 0 && b.seat(roster.Host).Player == 0 {
		roster.Members = append(roster.Members, replica.Member{Player: roster.Host, Away: true})
	}
	feed.Of(b.store).Applied = b.applied
	former, _ := b.store.SetRoster(now, roster) // no roster on the wire is too long
	if former != nil && b.host != nil && b.host.store == b.store {
		b.host.store = former
	}
	if former != nil && b.peer != nil {
		b.peer.store = former
	}
}

// service is a station's part in one reign, as its host or as a peer.
type service struct {
	bubble *bubble
	reign  wire.Reign
	tag    wire.Tag
	store  *replica.Store
	world  replica.World // as last shown

	// marks are those that a host has yet to answer, by whom they are about.
	marks map[schema.Player]*wire.Mark
}

func (b *bubble) serve() service {
	return service{bubble: b, reign: b.roster.Reign, tag: wire.TagOf(b.Instance, b.roster.Reign), store: b.store, marks: map[schema.Player]*wire.Mark{}}
}

var peerKinds = [...]wire.PeerKind{replica.Snapshot: wire.PeerSnapshot, replica.Reply: wire.PeerInputs, replica.Messages: wire.PeerMessages}

// exchange ticks the store, and sends its packets.
func (v *service) exchange(now time.Time) {
	b := v.bubble
	for _, p := range v.store.Tick(now) {
		b.station.dispatch(now, p.Peer, append(b.begin(peerKinds[p.Kind], v.tag), p.Data...))
		v.escort(p)
	}
}

func (v *service) packet(from schema.Player, kind wire.PeerKind, payload []byte) replica.Packet {
	return replica.Packet{Peer: from, Reign: uint32(v.reign), Kind: replica.PacketKind(slices.Index(peerKinds[:], kind)), Data: payload}
}
