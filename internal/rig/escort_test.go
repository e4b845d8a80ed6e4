package rig

import (
	"slices"
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/feed"
	"github.com/orrery/orrery/internal/virtual"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/transport"
)

// newStroll is an arena with nobody to fight, which is cheap to run for minutes.
func newStroll(t *testing.T, seed uint64, players int) *arena {
	a := newArena(t, seed, players, "waves.lua", "stroll.lua")
	a.start().settle()
	return a
}

// A victim is one player's share of the packets that their host sends and gets.
type victim struct {
	snapshots, inputs, marks bool
	escorted                 bool // whether the host knows that it is watched
}

// picks reports whether a packet is in that share.
func (v *victim) picks(player schema.Player, packet transport.Packet, outward bool) bool {
	message, _ := wire.Decode(packet.Data)
	switch m := message.(type) {
	case *wire.Relay:
		kind, _, _, _ := wire.SplitPeer(m.Data)
		return m.Peer == player && (v.snapshots && kind == wire.PeerSnapshot || v.inputs && kind == wire.PeerInputs)
	case *wire.Escort:
		return m.Peer == player && (v.snapshots && outward || v.inputs && !outward)
	case *wire.Mark:
		return v.marks && outward
	case *wire.Roster:
		v.escorted = slices.ContainsFunc(m.Seats, func(seat wire.Seat) bool { return seat.Escorted })
	}
	return false
}

func is[M wire.Message](message wire.Message) bool {
	_, ok := message.(M)
	return ok
}

// mistreat has the host keep a peer off its direct link, and treat their packets as it likes.
func (a *arena) mistreat(v *victim, treat func(pass func())) (host, peer *Player) {
	host, peer = a.host(), a.peer()
	a.Blocked = func(from, to schema.Player) bool {
		return from+to == host.ID+peer.ID && (from == host.ID || to == host.ID)
	}
	host.Tamper = func(packet transport.Packet, outward bool, pass func()) {
		if host.Station.Status().Host == host.ID && v.picks(peer.ID, packet, outward) {
			treat(pass)
		} else {
			pass()
		}
	}
	return host, peer
}

func (a *arena) dropping(share float64) func(func()) {
	return func(pass func()) {
		if a.Rand.Float64() >= share {
			pass()
		}
	}
}

func (a *arena) delaying(d time.Duration) func(func()) {
	return func(pass func()) { a.Clock.After(d, pass) }
}

// awaitChange returns how long it takes for the host to be replaced.
func (a *arena) awaitChange() time.Duration {
	a.t.Helper()
	began := a.Clock.Now()
	a.await("another host", func() bool { return len(a.changes) > 0 })
	return a.Clock.Now().Sub(began)
}

func TestAHostThatPicksOnOnePlayerIsDeposed(t *testing.T) {
	for name, c := range map[string]struct {
		victim
		drop  float64
		delay time.Duration
	}{
		"no snapshots":       {victim: victim{snapshots: true}, drop: 1},
		"half the snapshots": {victim: victim{snapshots: true}, drop: 0.5},
		"late snapshots":     {victim: victim{snapshots: true}, delay: 350 * time.Millisecond},
		"no inputs":          {victim: victim{inputs: true}, drop: 1},
		"late inputs":        {victim: victim{inputs: true}, delay: 350 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			forSeeds(t, func(seed uint64) {
				a := newStroll(t, seed, 2+2*int(seed))
				treat := a.dropping(c.drop)
				if c.delay > 0 {
					treat = a.delaying(c.delay)
				}
				host, _ := a.mistreat(&c.victim, treat)
				took := a.awaitChange()
				if t.Log(took); took > 12*time.Second || a.changes[0].Graceful || a.host() == host {
					t.Errorf("seed %d: after %v the change of host was %+v", seed, took, a.changes)
				}
			})
		})
	}
}

func TestAStarverIsNotElectedAgain(t *testing.T) {
	t.Parallel()
	a := newStroll(t, 0, 2)
	starver, peer := a.mistreat(&victim{inputs: true}, a.dropping(1))
	a.awaitChange()
	a.run(35 * time.Second) // which outlasts the disgrace of a host that merely failed
	peer.Hide(true, 0)
	if a.run(2 * time.Second); a.host() != peer {
		t.Error("the starver was handed the bubble")
	}
	peer.Kill(false)
	a.Clock.Run(2 * time.Second)
	if starver.Station.Status().Host != starver.ID {
		t.Error("the starver may not host even when alone")
	}
}

func TestAHostCannotPassForABadLinkAndStay(t *testing.T) {
	t.Run("by answering no mark", func(t *testing.T) {
		t.Parallel()
		a := newStroll(t, 0, 2)
		a.mistreat(&victim{inputs: true, marks: true}, a.dropping(1))
		if took := a.awaitChange(); took > 12*time.Second {
			t.Errorf("it lasted %v", took)
		}
	})
	t.Run("by holding each mark until it is repeated", func(t *testing.T) {
		t.Parallel()
		a := newStroll(t, 0, 2)
		host, _ := a.mistreat(&victim{snapshots: true}, a.dropping(1))
		starve := host.Tamper
		host.Tamper = func(packet transport.Packet, outward bool, pass func()) {
			if message, _ := wire.Decode(packet.Data); outward && is[*wire.Mark](message) {
				a.Clock.After(1100*time.Millisecond, pass)
			} else {
				starve(packet, outward, pass)
			}
		}
		if took := a.awaitChange(); took > 35*time.Second {
			t.Errorf("it lasted %v", took)
		}
	})
	t.Run("by delaying marks too", func(t *testing.T) {
		t.Parallel()
		a := newStroll(t, 0, 2)
		a.mistreat(&victim{snapshots: true, marks: true}, a.delaying(400*time.Millisecond))
		if took := a.awaitChange(); took > 70*time.Second || !a.changes[0].Graceful {
			t.Errorf("it lasted %v, and the change was %+v", took, a.changes)
		}
	})
}

func TestAHostThatBehavesOnlyWhenWatchedMustBehaveMostOfTheTime(t *testing.T) {
	t.Parallel()
	a, v := newStroll(t, 0, 2), &victim{snapshots: true}
	var served, starved int
	a.mistreat(v, func(pass func()) {
		if !v.escorted {
			starved++
			return
		}
		served++
		pass()
	})
	a.run(70 * time.Second)
	if served /= 2; len(a.changes) > 0 || starved == 0 || served < 3*starved { // each had an escorted copy
		t.Errorf("%d snapshots were served and %d were not, with changes of host %v", served, starved, a.changes)
	}
}

// accuse has a peer say the worst of its host, every tick.
func (a *arena) accuse(liar *Player) {
	reign, instance := wire.Reign(1), wire.Instance(liar.Station.Status().Instance)
	var again func()
	again = func() {
		if liar.Link != nil {
			_ = liar.Link.Send(wire.Encode(&wire.Complaint{Instance: instance, Reign: reign, Silence: 60000}))
			_ = liar.Link.Send(wire.Encode(&wire.Grievance{Instance: instance, Reign: reign, Lag: 60000, Starved: true}))
		}
		a.Clock.After(client.TickTime, again)
	}
	again()
}

// troubles are what a liar might hope to have an honest host blamed for. Each is called every 2 s.
var troubles = map[string]func(a *arena, host, liar *Player){
	"a host that stalls": func(_ *arena, host, _ *Player) { host.Stall(500 * time.Millisecond) },
	"a lossy host": func(_ *arena, host, _ *Player) {
		host.Conditions = virtual.Conditions{Delay: 30 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05, Duplicate: 0.05}
	},
	"a host at four frames a second": func(_ *arena, host, _ *Player) { host.Frame = 250 * time.Millisecond },
	"a liar who garbles its packets": func(a *arena, _, liar *Player) {
		liar.Tamper = func(packet transport.Packet, outward bool, pass func()) {
			if message, _ := wire.Decode(packet.Data); outward {
				if m, ok := message.(*wire.Escort); ok && a.Rand.IntN(4) == 0 {
					m.Data[a.Rand.IntN(len(m.Data))] ^= 1 << a.Rand.IntN(8)
				}
			}
			pass()
		}
	},
	"a liar who sends in bursts": func(a *arena, _, liar *Player) {
		liar.Tamper = func(packet transport.Packet, outward bool, pass func()) {
			if message, _ := wire.Decode(packet.Data); !outward || !is[*wire.Escort](message) || a.Clock.Elapsed()%(600*time.Millisecond) < 70*time.Millisecond {
				pass()
			}
		}
	},
}

func TestOneFalseAccuserDeposesNobody(t *testing.T) {
	for name, trouble := range troubles {
		t.Run(name, func(t *testing.T) {
			forSeeds(t, func(seed uint64) {
				a := newStroll(t, seed, 2+int(seed))
				host, liar := a.host(), a.peer()
				a.accuse(liar)
				for range 12 {
					trouble(a, host, liar)
					a.run(2 * time.Second)
				}
				if len(a.changes) > 0 || a.marks < 20 {
					t.Errorf("seed %d: the host answered %d marks, with changes of host %v", seed, a.marks, a.changes)
				}
			})
		})
	}
}

func TestAFalseAccuserIsNotMadeHeir(t *testing.T) {
	t.Parallel()
	a := newStroll(t, 0, 3)
	host, liar := a.host(), a.peer()
	liar.Station.SetMachine(client.Machine{FrameTime: 100 * time.Millisecond})
	a.accuse(liar)
	a.run(6 * time.Second)
	host.Hide(true, 0)
	if a.awaitChange(); a.host() == liar {
		t.Error("a complaint made the worst machine the host")
	}
}

func TestAFalseAccuserCannotFillItsHostsLink(t *testing.T) {
	t.Parallel()
	a := newStroll(t, 0, 2)
	host, liar := a.host(), a.peer()
	instance, table := wire.Instance(liar.Station.Status().Instance), a.Games.Current().Schema.Inputs[0]
	inputs := feed.NewInputs(table, 1<<20)
	mirror, record := feed.NewMirror(feed.Layout{}, client.TickTime, inputs, 0), table.New()
	var flood func()
	flood = func() {
		for range feed.MaxInputs {
			inputs.Add(record, a.Rand.Uint32())
		}
		m := &wire.Escort{Instance: instance, Reign: 1, Peer: liar.ID, Data: mirror.Write(nil, a.Clock.Now())}
		_ = liar.Link.Send(wire.Encode(m))
		a.Clock.After(10*time.Millisecond, flood)
	}
	a.accuse(liar)
	a.run(time.Second)
	flood()
	unread := 0
	host.Tamper = func(packet transport.Packet, outward bool, pass func()) {
		message, _ := wire.Decode(packet.Data)
		if m, ok := message.(*wire.Escort); ok && !outward {
			unread += len(m.Data)
		} else if !is[*wire.Mark](message) {
			pass()
		}
	}
	if a.run(5 * time.Second); unread == 0 || unread > 32<<10 {
		t.Errorf("%d bytes were sent to a host that had not read as far as a mark", unread)
	}
}

func TestABadLinkIsNoAccusation(t *testing.T) {
	for name, spoil := range map[string]func(a *arena){
		"the peer's": func(a *arena) {
			a.peer().Conditions = virtual.Conditions{Delay: 20 * time.Millisecond, Jitter: 100 * time.Millisecond, Loss: 0.4}
			a.Blocked = func(_, _ schema.Player) bool { return true }
		},
		"the direct one": func(a *arena) { a.Conditions.Delay = 300 * time.Millisecond },
	} {
		t.Run(name, func(t *testing.T) {
			forSeeds(t, func(seed uint64) {
				a := newStroll(t, seed, 2)
				spoil(a)
				if a.run(25 * time.Second); len(a.changes) > 0 || a.marks == 0 {
					t.Errorf("seed %d: the host answered %d marks, with changes of host %v", seed, a.marks, a.changes)
				}
			})
		})
	}
}

func TestAFairLinkIsNotEscorted(t *testing.T) {
	t.Parallel()
	a := newStroll(t, 0, 3)
	a.Blocked = func(_, _ schema.Player) bool { return true }
	for _, p := range a.Players {
		p.Conditions = virtual.Conditions{Delay: 60 * time.Millisecond, Jitter: 15 * time.Millisecond, Loss: 0.03}
	}
	a.run(12 * time.Second) // for the round trips to be measured
	a.clear()
	for range 4 {
		a.host().Stall(500 * time.Millisecond)
		a.run(4 * time.Second)
	}
	if a.marks > 0 || len(a.changes) > 0 {
		t.Errorf("the host answered %d marks, with changes of host %v", a.marks, a.changes)
	}
}
