package rig

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/gateway"
	"github.com/orrery/orrery/internal/virtual"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/transport"
)

const seeds = 2

// smooth is how long a picture may seem to stand still when nothing is wrong, for frames a tick apart.
const smooth = client.TickTime

func forSeeds(t *testing.T, play func(seed uint64)) {
	t.Parallel()
	for seed := range uint64(seeds) {
		play(seed)
	}
}

func TestPlayStartsOnTheRelayAndLeavesIt(t *testing.T) {
	forSeeds(t, func(seed uint64) {
		a := newArena(t, seed, 4)
		a.Conditions.Delay = 5 * time.Millisecond
		if a.start(); a.allDirect() || a.relayed == 0 {
			t.Errorf("seed %d: play did not start on the relay", seed)
		}
		a.clear()
		a.await("direct links", a.allDirect)
		a.run(time.Second)
		a.wantUndisturbed(2 * smooth)

		a.clear()
		a.run(10 * time.Second)
		if a.relayed != 0 || a.Links != 3 || a.pings > 16 {
			t.Errorf("seed %d: in 10 s on %d links, %d packets were relayed and the node had %d pings", seed, a.Links, a.relayed, a.pings)
		}
		a.wantProgress()
	})
}

func TestADedicatedHostLinksDirectly(t *testing.T) {
	t.Parallel()
	a := newArena(t, 0, 2, "[bubbles.pit]", "[bubbles.pit]\nhost = \"dedicated\"")
	dedicated := a.AddDedicated(toServer)
	dedicated.Launch()
	a.Players = a.Players[:2] // the crew
	a.start().run(3 * time.Second)
	a.clear()
	a.wantProgress()
	if status := a.Players[0].Station.Status(); status.Host != dedicated.ID || a.Links != 2 || a.relayed > 0 {
		t.Errorf("the host is %d, with %d links, and %d packets were relayed", status.Host, a.Links, a.relayed)
	}
}

func TestACutPathFallsBackAndRecovers(t *testing.T) {
	for _, way := range []string{"both ways", "from the host", "to the host"} {
		for _, delay := range []time.Duration{20 * time.Millisecond, 75 * time.Millisecond} {
			t.Run(fmt.Sprint(way, " at ", delay), func(t *testing.T) {
				forSeeds(t, func(seed uint64) {
					a := newArena(t, seed, 3)
					for _, p := range a.Players {
						p.Conditions.Delay = delay
					}
					a.Conditions.Delay = delay
					host := a.start().settle().host().ID
					a.Blocked = func(from, _ schema.Player) bool {
						return way == "both ways" || way == "from the host" == (from == host)
					}
					a.run(2 * time.Second)
					if isDirect(a.host(), a.peer()) || isDirect(a.peer(), a.host()) {
						t.Errorf("seed %d: a cut link is shown as direct", seed)
					}
					links := 2
					if way == "both ways" && seed%2 == 1 {
						a.run(9 * time.Second) // which outlasts the links
						links += 2
					}
					a.Blocked = nil
					a.await("the links to come back", a.allDirect)
					a.wantUndisturbed(5*client.TickTime + 2*delay)
					if a.Links != links {
						t.Errorf("seed %d: %d links have opened, want %d", seed, a.Links, links)
					}
				})
			})
		}
	}
}

func TestEveryonePlaysOnWhileTheServerIsAway(t *testing.T) {
	for _, outage := range []time.Duration{200 * time.Millisecond, 12 * time.Second} {
		t.Run(outage.String(), func(t *testing.T) {
			forSeeds(t, func(seed uint64) {
				a := newArena(t, seed, 4).start().settle()
				a.run(time.Duration(a.Rand.Int64N(int64(5 * time.Second))))
				a.Crash(seed%2 == 0)
				a.run(outage)
				a.Restart()
				a.run(6 * time.Second)
				for _, p := range a.Players {
					if link := p.Station.Status().Link; link != client.Online {
						t.Errorf("seed %d: %s is %s", seed, p.Name, link)
					}
				}
				a.wantProgress()
				if a.wantUndisturbed(smooth); a.Links != 3 {
					t.Errorf("seed %d: %d links have opened, want the first 3", seed, a.Links)
				}
			})
		})
	}
}

func TestAPlayerWhoHasReallyGoneIsAway(t *testing.T) {
	forSeeds(t, func(seed uint64) {
		a := newArena(t, seed, 3).start().settle()
		host, gone := a.host(), a.peer()
		gone.Kill(false)
		a.run(2 * time.Second)
		if !slices.Contains(host.Station.Status().Players, client.Player{ID: gone.ID, Name: gone.Name, Bubble: "pit", Away: true}) {
			t.Errorf("seed %d: the host sees %+v", seed, host.Station.Status().Players)
		}
		gone.Launch()
		a.settle().wantProgress()
	})
}

func TestAHandoverSurvivesASwitch(t *testing.T) {
	t.Parallel()
	for ticks := 0; ticks < 8; ticks += 2 {
		a := newArena(t, uint64(ticks), 3).start().settle()
		a.Blocked = func(_, _ schema.Player) bool { return true }
		a.run(time.Duration(ticks) * client.TickTime)
		a.host().Hide(true, 0)
		a.run(3 * time.Second)
		if len(a.changes) != 1 || !a.changes[0].Graceful || a.complaints > 0 {
			t.Errorf("%d ticks after the cut: host changes %v, and %d complaints", ticks, a.changes, a.complaints)
		}
	}
}

func TestLinksOutlastAReign(t *testing.T) {
	forSeeds(t, func(seed uint64) {
		a := newArena(t, seed, 3).start().settle()
		old := a.host()
		old.Hide(true, 0)
		a.await("a new host", func() bool { return a.host() != old })
		a.settle().run(11 * time.Second)
		for _, p := range a.Players {
			if p != old && !isDirect(old, p) {
				t.Errorf("seed %d: the old host has lost its link to %s", seed, p.Name)
			}
		}
		if a.Links != 3 || a.relayed > 0 {
			t.Errorf("seed %d: %d links have opened, want one more than the first 2; %d packets were relayed", seed, a.Links, a.relayed)
		}
	})
}

func TestADeadHostIsReplacedAsSoonAsOnTheRelay(t *testing.T) {
	forSeeds(t, func(seed uint64) {
		a := newArena(t, seed, 3).start().settle()
		dead, survivor := a.host(), a.peer()
		dead.Kill(true)
		a.run(1200 * time.Millisecond)
		if survivor.Station.Status().Host == dead.ID {
			t.Errorf("seed %d: the dead host still reigns", seed)
		}
	})
}

func TestStationsThatCannotMeetTryLessAndLess(t *testing.T) {
	t.Parallel()
	a := newArena(t, 0, 2)
	a.Blocked = func(_, _ schema.Player) bool { return true }
	a.start().run(time.Second)
	a.clear()
	a.run(52 * time.Second)
	// Each try takes 10 s, and the waits between are 1, 2, 4 and 8 s.
	if a.wantUndisturbed(smooth); a.Meetings != 2*4 {
		t.Errorf("%d ends have met", a.Meetings)
	}
}

func TestRelayOnly(t *testing.T) {
	t.Run("a game", func(t *testing.T) {
		a := newArena(t, 0, 3, relayOnlyGame...).start()
		a.wantProgress()
		a.run(5 * time.Second)
		if a.Meetings > 0 || a.signals[wire.Call] == 0 || a.signals[wire.Accept] > 0 {
			t.Errorf("%d ends have met, after the signals %v", a.Meetings, a.signals)
		}
	})
	for shy := range 3 {
		t.Run(fmt.Sprint("player ", shy+1), func(t *testing.T) {
			a := newArena(t, 0, 3)
			p := a.Players[shy]
			p.Configure = func(config *client.Config) { config.RelayOnly = true }
			a.start().run(5 * time.Second)
			if a.find(func(e *directEnd) bool { return e.player == p }) != nil || a.Meetings != 2*a.Links {
				t.Errorf("%d ends have met, for %d links", a.Meetings, a.Links)
			}
			p.Station.SetRelayOnly(false)
			a.settle()
			p.Station.SetRelayOnly(true)
			a.run(5 * time.Second)
			if a.wantUndisturbed(3 * smooth); a.find(func(e *directEnd) bool { return e.player == p }) != nil {
				t.Error("a link outlasted the player's refusal")
			}
		})
	}
}

// tagless is a compressor whose dictionary is the three bytes that all packets of one reign share.
type tagless struct {
	name             string
	dictionary       *[]byte
	packed, unpacked int
}

func (c *tagless) Name() string { return c.name }

func (c *tagless) Compress(dst, packet []byte) []byte {
	c.packed++
	*c.dictionary = slices.Clone(packet[1:wire.PeerHeader])
	return append(append(dst, packet[0]), packet[wire.PeerHeader:]...)
}

func (c *tagless) Decompress(dst, data []byte, _ int) ([]byte, error) {
	c.unpacked++
	return slices.Concat(dst, data[:1], *c.dictionary, data[1:]), nil
}

func TestCompressionIsAgreed(t *testing.T) {
	t.Parallel()
	for _, settings := range [][]string{nil, relayOnlyGame} {
		a, dictionary := newArena(t, 0, 4, settings...), new([]byte)
		compressors := []tagless{{name: "tagless/1"}, {name: "tagless/1"}, {name: "tagless/2"}}
		for i := range compressors {
			compressors[i].dictionary = dictionary
			a.Players[i].Configure = func(config *client.Config) { config.Compressor = &compressors[i] }
		}
		a.Players[0].Conditions.Delay /= 2 // and so it is the host
		a.start().run(2 * time.Second)
		a.clear()
		a.run(2 * time.Second)
		a.wantProgress()
		a.wantUndisturbed(smooth)
		if host, same, other := compressors[0], compressors[1], compressors[2]; min(host.unpacked, same.unpacked) < 60 || other.packed+other.unpacked > 0 {
			t.Errorf("with %q, the compressors are %+v", settings, compressors)
		}
	}
}

// underFaults fights for a while as hosts die, the server restarts and paths fail, and returns the run's hash.
func underFaults(t *testing.T, seed uint64) uint64 {
	a := newArena(t, seed, 4)
	a.Conditions = virtual.Conditions{Delay: 40 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.05, Duplicate: 0.01}
	for _, p := range a.Players {
		p.Conditions = a.Conditions
	}
	a.start()
	upTo := func(d time.Duration) time.Duration { return time.Duration(a.Rand.Int64N(int64(d))) }
	for range 8 {
		switch victim := a.Players[a.Rand.IntN(4)]; a.Rand.IntN(4) {
		case 0:
			victim = a.host()
			victim.Kill(a.Rand.IntN(2) == 0)
			a.Clock.After(upTo(4*time.Second), victim.Launch)
		case 1:
			a.Crash(a.Rand.IntN(2) == 0)
			a.Clock.After(upTo(4*time.Second), a.Restart)
		case 2:
			victim.Partition(upTo(4 * time.Second))
		case 3:
			a.Blocked = func(from, _ schema.Player) bool { return from == victim.ID }
		}
		a.run(upTo(5 * time.Second))
	}
	a.Blocked = nil
	a.run(8 * time.Second)
	a.settle().wantProgress()
	if a.away || len(a.changes) > 0 {
		t.Errorf("seed %d: once all was calm, away is %v and the host changes are %v", seed, a.away, a.changes)
	}
	return a.Hash()
}

func TestDirectLinksUnderFaults(t *testing.T) {
	forSeeds(t, func(seed uint64) {
		if hash := underFaults(t, seed); seed == 0 && hash != underFaults(t, seed) {
			t.Error("the same seed gave two runs")
		}
	})
}

// A rawStation takes over a player's seat, and speaks the protocol by hand.
type rawStation struct {
	link    *virtual.Link
	signals []wire.Signal
}

func (a *arena) rawStation(p *Player, direct bool) *rawStation {
	var instance uint64
	if p.Station != nil {
		instance = p.Station.Status().Instance
		p.Kill(false)
	}
	r := &rawStation{}
	r.link = a.Accept(nil, r)
	for _, m := range []wire.Message{
		&wire.Hello{Version: wire.Version, Token: fmt.Sprint(uint64(p.ID), " ", p.Name), Station: wire.Station(100 + p.ID)},
		&wire.Reach{Direct: direct},
		&wire.Attend{Instance: wire.Instance(instance)},
	} {
		must(a.t, r.link.Send(wire.Encode(m)))
		a.Clock.Run(200 * time.Millisecond)
	}
	return r
}

func (r *rawStation) Closed() {}

func (r *rawStation) Receive(packet transport.Packet) {
	if message, _ := wire.Decode(packet.Data); message != nil {
		if signal, ok := message.(*wire.Signal); ok {
			r.signals = append(r.signals, *signal)
		}
	}
}

func TestTheGatewayGuardsSignals(t *testing.T) {
	a := newArena(t, 0, 3).start()
	a.AddPlayer(toServer) // who has no seat
	var stations []*rawStation
	for _, p := range a.Players {
		stations = append(stations, a.rawStation(p, p.ID != 3))
	}
	signal := func(from, to schema.Player, times int) []wire.Signal {
		stations[to-1].signals = nil
		for range times {
			must(t, stations[from-1].link.Send(wire.Encode(&wire.Signal{Between: wire.Between{Peer: to, Station: 7}, Step: wire.Pass})))
		}
		a.Clock.Run(100 * time.Millisecond)
		return stations[to-1].signals
	}

	if got := signal(1, 2, 1); len(got) != 1 || got[0].Between != (wire.Between{Peer: 1, Station: 101}) {
		t.Errorf("got %+v, want one signal that names its true sender", got)
	}
	for _, way := range [][2]schema.Player{{1, 3}, {3, 1}, {1, 4}, {4, 1}, {1, 1}} {
		if got := signal(way[0], way[1], 1); len(got) > 0 {
			t.Errorf("a signal passed from %d to %d", way[0], way[1])
		}
	}
	if got := len(signal(2, 1, 300)); got != 2*gateway.SignalsPerSecond {
		t.Errorf("%d signals of a burst passed", got)
	}
}
