package rollback_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/match"
	"github.com/orrery/orrery/internal/match/volley"
	"github.com/orrery/orrery/internal/relay"
	"github.com/orrery/orrery/rollback"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/transport"
)

// The liar has the last of three seats, and the stranger none.
const liar, stranger = 3, 9

// table is a relay and its peers, with no network between them.
type table struct {
	now   time.Time
	core  *relay.Core
	peers [liar]*rollback.Peer

	// tap, if set, sees the liar's packets, and those for the liar.
	tap func(up bool, data []byte)
}

func newTable() *table {
	t := &table{now: time.Unix(1e9, 0)}
	setup := match.Setup{
		Mode: "volley", Players: []schema.Player{1, 2, liar}, Names: make([]string, liar), Teams: []int{0, 1, 0}, TickRate: 10, Window: 5, CheckEvery: 2,
	}
	t.core, _ = relay.New(t.now, relay.Rules{Setup: setup, Input: volley.Input, Spectators: 1}, 1, nil, nil, func(to schema.Player, p transport.Packet) {
		if to == liar && t.tap != nil {
			t.tap(false, p.Data)
		}
		if to != stranger {
			t.peers[to-1].Receive(t.now, bytes.Clone(p.Data))
		}
	})
	for i := range t.peers {
		t.peers[i] = rollback.NewPeer(rollback.Config{Modes: []rollback.Mode{volley.Mode(0)}, Player: schema.Player(i + 1), Bot: true, Seed: uint64(i + 1)})
	}
	return t
}

func (t *table) play(ticks int) {
	for range ticks {
		t.now = t.now.Add(100 * ms)
		for i, peer := range t.peers {
			peer.Tick(t.now)
			for _, p := range peer.Output() {
				if i+1 == liar && t.tap != nil {
					t.tap(true, p.Data)
				}
				t.core.Receive(t.now, schema.Player(i+1), bytes.Clone(p.Data))
			}
		}
		t.core.Tick(t.now)
		offset, tape, _ := t.core.Unstored(1 << 20)
		t.core.Stored(offset+uint32(len(tape)), false)
	}
}

// FuzzMatch gives any packets to a relay, from a player and a stranger, and to that player's peer. The others play on.
func FuzzMatch(f *testing.F) {
	var codec match.Codec
	snapshot, _ := match.Compress(4, append([]byte{1, 0}, make([]byte, 108)...))
	snapshot.Size = uint32(len(snapshot.Data))
	ending := &match.Ending{Verdict: match.Finished, Tick: 4, Result: match.Result{Ranks: []int{1, 2}, Stats: []map[string]int64{{"hits": 3}, nil, nil}}}
	for _, m := range []match.Message{&snapshot, ending, &match.Leave{}, &match.Refusal{Reason: "full"}} {
		f.Add(uint8(8), codec.Packet(nil, m).Data, codec.Packet(nil, m).Data)
	}
	f.Add(uint8(3), []byte(nil), codec.Packet(nil, &match.Refusal{}).Data) // which stops the peer just before the start
	recorded, tick := newTable(), uint8(0)
	recorded.tap = func(up bool, data []byte) {
		if up {
			f.Add(tick, bytes.Clone(data), []byte(nil))
		} else {
			f.Add(tick, []byte(nil), bytes.Clone(data))
		}
	}
	for ; tick < 10; tick++ {
		recorded.play(1)
	}

	f.Fuzz(func(t *testing.T, at uint8, up, down []byte) {
		for _, m := range []match.Message{&match.Admission{}, &match.Refusal{}, &match.Report{}, &match.Feed{}, &match.Snapshot{}, &match.Ending{}} {
			if codec.Read(down, m) {
				once := codec.Packet(nil, m).Data
				if !codec.Read(once, m) || !bytes.Equal(codec.Packet(nil, m).Data, once) {
					t.Fatalf("%+v does not come back", m)
				}
			}
		}
		table := newTable()
		table.play(int(at % 16))
		for range 3 {
			table.core.Receive(table.now, liar, up)
			table.core.Receive(table.now, stranger, up)
			table.peers[liar-1].Receive(table.now, down)
			table.play(5)
		}
		if table.core.Head() < 12 {
			table.play(int((relay.JoinWithin + 2*time.Second) / (100 * ms))) // a player who has not joined is waited for
		}
		for _, peer := range table.peers[:liar-1] {
			if s := peer.Status(table.now); s.Err != nil || s.Desync != nil || s.Confirmed < 8 {
				t.Fatalf("an honest player has the status %+v", s)
			}
		}
	})
}
