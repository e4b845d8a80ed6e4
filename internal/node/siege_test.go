package node_test

import (
	"context"
	"fmt"
	"net"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/bots"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/links/framed"
	"github.com/orrery/orrery/internal/node"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/transport/native"
)

var protocols = []string{framed.QUIC, framed.WebTransport, framed.WebSocket}

// memoryCap is what the whole process may add to its live heap: the vandals and the players too.
const memoryCap = 24 << 20

// While vandals flood a node, stall it and send it garbage, by each transport and by REST, a fireteam
// on each transport plays a mission. No clock says what is on time, as the machine may be busy: as many
// fireteams play it at the same moment on a node that is left in peace, and time is counted in frames,
// which a busy machine skips.
//
// It is not parallel, so that the heap is its own.
func TestFireteamsFinishOnTimeOnABesiegedNode(t *testing.T) {
	if raced {
		t.Skip("under the race detector, the vandals alone would take the whole machine")
	}
	if probe, err := net.Listen("tcp", "127.0.0.2:0"); err != nil {
		t.Skip("each vandal needs a loopback address of its own:", err)
	} else {
		probe.Close()
	}
	o := node.Options{
		Game:     must(content.LoadDir("testdata/siege")),
		Settings: node.Settings{MaxPlayers: 32, PlayersPerAddress: 2},
	}
	besieged, peaceful := start(t, o), start(t, o)
	var teams, controls []*fireteam
	for _, protocol := range protocols {
		teams, controls = append(teams, muster(t, besieged, protocol)), append(controls, muster(t, peaceful, protocol))
	}
	vandals := recruit(t, besieged)
	before := liveHeap()

	siege, lift := context.WithCancel(t.Context())
	var attacks, missions sync.WaitGroup
	defer attacks.Wait()
	defer lift()
	for _, v := range vandals {
		attacks.Go(func() { v.attack(siege, v) })
	}
	for _, v := range vandals {
		await(t, v.name+" to begin", v.begun.Load)
	}
	playing, finished := context.WithCancel(t.Context())
	for _, team := range slices.Concat(teams, controls) {
		missions.Go(team.play)
	}
	go func() {
		missions.Wait()
		finished()
	}()
	peak := liveHeap()
	for ticks := time.Tick(500 * time.Millisecond); playing.Err() == nil; peak = max(peak, liveHeap()) {
		select {
		case <-ticks:
		case <-playing.Done():
		}
	}
	lift()
	attacks.Wait()

	usual := 0
	for _, control := range controls {
		if usual = max(usual, control.frames); control.fault != nil {
			t.Errorf("in peace: %v", control.fault)
		}
	}
	for _, team := range teams {
		t.Logf("by %s the mission took %d frames, and in peace %d", team.options.Protocol, team.frames, usual)
		if team.fault != nil || team.frames > 2*usual {
			t.Errorf("that is late: %v", team.fault)
		}
	}
	for _, v := range vandals {
		if got := v.got.Load(); got == 0 || got > v.due() {
			t.Errorf("%s had %d %s, and may have from 1 to %d", v.name, got, v.counts, v.due())
		}
	}
	if t.Logf("the heap grew by %d MiB", (peak-before)>>20); peak-before > memoryCap {
		t.Errorf("the cap is %d MiB", memoryCap>>20)
	}
}

func liveHeap() int64 {
	runtime.GC()
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// fireteam is two bots, whose traffic the node relays.
type fireteam struct {
	t       *testing.T
	node    *node.Node
	options native.Options
	tokens  [2]string

	frames int
	fault  error
}

func muster(t *testing.T, n *node.Node, protocol string) *fireteam {
	return &fireteam{t: t, node: n, options: native.Options{Protocol: protocol}, tokens: [2]string{signIn(t, n), signIn(t, n)}}
}

// play counts the frames from before the first dial until both players are paid.
func (f *fireteam) play() {
	began, crew := time.Now(), bots.NewCrew("levers", len(f.tokens))
	var players []*player
	for i, token := range f.tokens {
		config := client.Config{Game: skirmish.Game, Token: token, Bot: skirmish.Game.NewBot(uint64(i + 1))}
		players = append(players, connectAs(f.t, config, native.Dialer(f.node.URL(), f.options)))
	}
	defer disperse(players)
	for ticks, paid := time.Tick(20*time.Millisecond), 0; paid < len(players) && f.fault == nil; <-ticks {
		f.frames, paid = f.frames+1, 0
		for i, p := range players {
			p.Do(func(station *client.Station, now time.Time) { crew.Steer(now, i, station) })
			status := p.Status()
			if paid += int(status.Inventory["medal"]); time.Since(began) > 2*patience || status.Err != nil {
				f.fault = fmt.Errorf("after %d links, a player has %+v", p.links.Load(), status)
			}
		}
	}
}
