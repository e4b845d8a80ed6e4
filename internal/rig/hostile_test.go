package rig

import (
	"bytes"
	"runtime"
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/virtual"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/transport"
)

// Each meeting lets the other end point this one at some addresses, and a new run of its game is a stranger again.
func TestAPlayerWhoKeepsRestartingCannotKeepAnotherMeeting(t *testing.T) {
	t.Parallel()
	a := newArena(t, 0, 2).start()
	victim, vandal := a.Players[0], a.Players[1]
	instance, meetings, began := wire.Instance(vandal.Station.Status().Instance), 0, a.Clock.Elapsed()
	vandal.Kill(false)
	var link *virtual.Link
	victim.Conditions.Delay, victim.Sending = 0, func(packet transport.Packet) {
		message, _ := wire.Decode(packet.Data)
		if m, ok := message.(*wire.Signal); ok && m.Step == wire.Call {
			must(t, link.Send(wire.Encode(&wire.Signal{Between: wire.Between{Peer: victim.ID}, Step: wire.Accept, Meeting: m.Meeting})))
		}
	}
	for run := range wire.Station(2 * wire.MaxStations) {
		before := a.Meetings
		link = a.Accept(nil, &rawStation{})
		for _, m := range []wire.Message{&wire.Hello{Version: wire.Version, Token: "2 Eve", Station: 1 + run}, &wire.Reach{Direct: true}, &wire.Attend{Instance: instance}} {
			must(t, link.Send(wire.Encode(m)))
			a.Clock.Run(client.TickTime)
		}
		a.Clock.Run(client.TickTime)
		meetings += a.Meetings - before
	}
	if most := wire.MaxStations + int((a.Clock.Elapsed()-began)/(2*time.Second)); meetings < wire.MaxStations || meetings > most {
		t.Errorf("%d runs had %d meetings, and may have %d", 2*wire.MaxStations, meetings, most)
	}
}

func TestRestartingAMissionAgainAndAgainCostsTheSameEachTime(t *testing.T) {
	t.Parallel()
	cost := func(restarts int) (messages int) {
		a := newArena(t, 0, 1).start()
		a.options.Observe = func(_, _ actor.ID, message any) {
			switch message.(type) {
			case mail.Mission, mail.Booking:
				messages++
			}
		}
		for number := range uint32(restarts) {
			a.Node.Send(actor.ID{}, mail.Fireteam(a.Players[0].Station.Status().Fireteam.Code), mail.Presence{
				Player: 1, Character: &mail.Character{}, Command: wire.Command{Number: 100 + number, Verb: wire.Play, Argument: "waves"},
			})
		}
		a.Clock.Run(5 * time.Second)
		return messages
	}
	few, many := cost(5), cost(50)
	if t.Log(few, many); few < 5 || many > 11*few {
		t.Errorf("5 restarts took %d orders, and 50 took %d", few, many)
	}
}

// It is not parallel, so that what is allocated is its own.
func TestAnHeirUnpacksOnlyOneHandover(t *testing.T) {
	a := newArena(t, 0, 2, relayOnlyGame...).start()
	a.run(time.Second)
	giver, bombs := a.host(), 0
	bomb := append((&wire.Handover{State: make([]byte, wire.MaxState)}).Append(nil), 1, 0) // which proves too large at its very end
	giver.Tamper = func(packet transport.Packet, outward bool, pass func()) {
		relay, _ := wire.AsRelay(packet.Data)
		kind, tag, _, _ := wire.SplitPeer(relay.Data)
		for ; outward && kind == wire.PeerHandover && bombs < 20; bombs++ {
			must(t, giver.Link.Send(wire.Relay{Peer: relay.Peer, Data: append(wire.AppendPeer(nil, kind, tag), bomb...)}.Packet(true)))
		}
		pass()
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	giver.Hide(true, 0)
	a.run(2 * time.Second)
	runtime.ReadMemStats(&after)
	if states := (after.TotalAlloc - before.TotalAlloc) / wire.MaxState; bombs == 0 || states > 5 || a.host() == giver {
		t.Errorf("%d handovers of %d bytes took the memory of %d states, and the host is %d", bombs, len(bomb), states, a.host().ID)
	}
}

// FuzzStation has a host or a peer send any packet, to the node or through it, or be sent one.
// No station or actor panics, and the other player's station carries on.
func FuzzStation(f *testing.F) {
	begin := func(t testing.TB, tap func(int, transport.Packet, bool)) *arena {
		a := newArena(t, 0, 2, relayOnlyGame...)
		for i, p := range a.Players {
			p.Tamper = func(packet transport.Packet, outward bool, pass func()) {
				tap(i, packet, outward)
				pass()
			}
		}
		return a.start()
	}
	latest := map[[2]int][]byte{}
	begin(f, func(player int, packet transport.Packet, outward bool) {
		way, kind := 2*player, int(packet.Data[0])
		if outward {
			way++
		}
		if relay, ok := wire.AsRelay(packet.Data); ok {
			peerKind, _, _, _ := wire.SplitPeer(relay.Data)
			kind = -1 - int(peerKind)
		}
		if outward || player == 0 {
			latest[[2]int{way, kind}] = bytes.Clone(packet.Data)
		}
	}).Clock.Run(200 * time.Millisecond)
	for key, data := range latest {
		f.Add(uint8(key[0]), data)
	}

	f.Fuzz(func(t *testing.T, way uint8, data []byte) {
		a := begin(t, func(int, transport.Packet, bool) {})
		p, other, packet := a.Players[way/2%2], a.Players[1-way/2%2], transport.Packet{Data: data, Reliable: true}
		if way%2 == 1 {
			p.send(packet)
		} else {
			p.Station.Receive(a.Clock.Now(), packet)
			p.flush()
		}
		a.Clock.Run(300 * time.Millisecond)
		if status := other.Station.Status(); status.Link != client.Online || status.Fireteam.Outcome == client.Faulted {
			t.Fatalf("the other player has %+v", status)
		}
	})
}
