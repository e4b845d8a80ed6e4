package dedicated_test

import (
	"slices"
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/bots"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/rig"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/virtual"
	"github.com/orrery/orrery/internal/wire"
)

// A scene is two bots on a long mission, and two dedicated hosts.
type scene struct {
	*rig.Rig
	t              *testing.T
	players, hosts []*rig.Player
}

func play(t *testing.T, host content.Hosting, test func(*scene)) {
	for seed := range uint64(3) {
		r, err := rig.New(rig.Options{Game: skirmish.Game, Content: game(t, host, 1000), Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		s := &scene{Rig: r, t: t}
		for range 2 {
			s.players = append(s.players, r.AddPlayer(virtual.Conditions{Delay: 30 * time.Millisecond, Loss: 0.01}))
			s.hosts = append(s.hosts, r.AddDedicated(virtual.Conditions{Delay: time.Millisecond}))
		}
		for _, p := range r.Players {
			p.Launch()
		}
		crew := bots.NewCrew("waves", len(s.players))
		for ; !crew.Started(); r.Clock.Run(bots.SteerEvery) {
			for i, p := range s.players {
				crew.Steer(r.Clock.Now(), i, p.Station)
			}
		}
		test(s)
		if err := r.Err(); err != nil {
			t.Fatal(err)
		}
	}
}

func (s *scene) status() client.Status { return s.players[0].Station.Status() }

func (s *scene) await(what string, within time.Duration, holds func(client.Status) bool) {
	s.t.Helper()
	for end := s.Clock.Elapsed() + within; !holds(s.status()); s.Clock.Run(50 * time.Millisecond) {
		if s.Clock.Elapsed() > end {
			s.t.Fatalf("no %s within %v: %+v", what, within, s.status())
		}
	}
}

func (s *scene) host() *rig.Player {
	return s.Players[slices.IndexFunc(s.Players, func(p *rig.Player) bool { return p.ID == s.status().Host })]
}

func (s *scene) awaitCoin() {
	s.t.Helper()
	coins := s.status().Inventory["coin"]
	s.await("progress", 20*time.Second, func(st client.Status) bool { return st.Inventory["coin"] > coins })
}

func isDedicated(st client.Status) bool { return st.Dedicated }

func (s *scene) lastChange() (last client.HostChanged) {
	for _, event := range s.players[0].Station.Events() {
		if changed, ok := event.(client.HostChanged); ok {
			last = changed
		}
	}
	return last
}

func TestADedicatedHostIsReplacedWhenItDiesOrRetires(t *testing.T) {
	play(t, content.DedicatedHost, func(s *scene) {
		s.await("dedicated host", 6*time.Second, isDedicated)
		s.awaitCoin()
		if st := s.status(); st.Reign != 1 || len(st.Players) != 2 {
			t.Fatalf("in reign %d the bubble shows %v", st.Reign, st.Players)
		}

		first := s.host()
		first.Kill(true)
		s.await("second host", 3*time.Second, func(st client.Status) bool { return st.Dedicated && st.Host != first.ID })
		s.awaitCoin()

		first.Launch()
		s.Clock.Run(40 * time.Second)
		second := s.host()
		second.Station.Retire()
		s.await("handover", 1500*time.Millisecond, func(st client.Status) bool { return st.Host == first.ID })
		if !s.lastChange().Graceful {
			t.Error("a retiring host did not hand its state over")
		}
		s.awaitCoin()
	})
}

func TestAFalseComplaintSendsForNoSpare(t *testing.T) {
	play(t, content.DedicatedHost, func(s *scene) {
		s.await("dedicated host", 6*time.Second, isDedicated)
		complaint := &wire.Complaint{Instance: wire.Instance(s.status().Instance), Reign: 1, Silence: 60000}
		for range 2 * client.TickRate {
			_ = s.players[0].Link.Send(wire.Encode(complaint))
			s.Clock.Run(client.TickTime)
			for _, p := range s.hosts {
				if p != s.host() && p.Station.Status().Bubble != "" {
					t.Fatalf("host %d was sent for", p.ID)
				}
			}
		}
	})
}

func TestADedicatedHostKeepsItsReignThroughARestart(t *testing.T) {
	play(t, content.DedicatedHost, func(s *scene) {
		s.awaitCoin()
		s.Crash(false)
		s.Clock.Run(2 * time.Second)
		s.Restart()
		s.Clock.Run(15 * time.Second)
		s.awaitCoin()
		if reign := s.status().Reign; reign != 1 {
			t.Errorf("the reign is %d", reign)
		}

		for _, p := range s.players {
			p.Station.Leave()
		}
		s.Clock.Run(3 * time.Second)
		for _, p := range s.hosts {
			if bubble := p.Station.Status().Bubble; bubble != "" {
				t.Errorf("host %d is still in %q", p.ID, bubble)
			}
		}
	})
}

func TestFallbackIsDedicatedOnlyWhileNoPlayerIsFit(t *testing.T) {
	play(t, content.FallbackHost, func(s *scene) {
		s.Clock.Run(20 * time.Second)
		if st := s.status(); st.Dedicated || st.Reign != 1 {
			t.Fatalf("with fit players, %+v", st)
		}
		for _, p := range s.players {
			p.Station.SetMachine(client.Machine{FrameTime: 100 * time.Millisecond})
		}
		s.await("dedicated host", 8*time.Second, isDedicated)
		if s.lastChange().Graceful {
			t.Error("the dedicated host took a player's state, which no audit would see")
		}
		s.awaitCoin()

		s.players[1].Station.SetMachine(client.Machine{})
		s.await("player as host", 45*time.Second, func(st client.Status) bool { return st.Host == s.players[1].ID })
		if !s.lastChange().Graceful {
			t.Error("the dedicated host did not hand over")
		}
		s.awaitCoin()
	})
}

func TestAPlayerBubbleTakesNoDedicatedHost(t *testing.T) {
	play(t, content.PlayerHost, func(s *scene) {
		for _, p := range s.players {
			p.Station.SetMachine(client.Machine{FrameTime: 100 * time.Millisecond})
		}
		s.Clock.Run(20 * time.Second)
		if s.awaitCoin(); s.status().Dedicated {
			t.Error("a dedicated host has the bubble")
		}
	})
}
