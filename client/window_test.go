package client_test

import (
	"io/fs"
	"testing"
	"testing/fstest"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/audit"
	"github.com/orrery/orrery/internal/bots"
	"github.com/orrery/orrery/internal/cheat"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/rig"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/virtual"
	"github.com/orrery/orrery/internal/wire"
)

const siegeGame = `
[bubbles.cave]
map = "cave.tmx"
[activities.siege]
script = "siege.lua"
[audit]
share = 1
`

const siegeScript = `
local guards = bubble("cave"):squad("camp", { unit = "grunt", count = 3 })
function main()
  while true do
    guards:place()
    objective("Hold out", guards)
    wait(function() return guards.alive == 0 end)
  end
end
`

// A siege is an endless fight between honest bots, of which every window is audited.
type siege struct {
	*rig.Rig
	t    *testing.T
	crew *bots.Crew

	asked  map[uint64]wire.Seal
	passed []wire.Seal
}

func newSiege(t *testing.T, players int, direct bool) *siege {
	cave, err := fs.ReadFile(cheat.Mission(), "cave.tmx")
	if err != nil {
		t.Fatal(err)
	}
	game, err := content.Load(fstest.MapFS{"orrery.toml": {Data: []byte(siegeGame)}, "cave.tmx": {Data: cave}, "siege.lua": {Data: []byte(siegeScript)}})
	if err != nil {
		t.Fatal(err)
	}
	s := &siege{t: t, crew: bots.NewCrew("siege", players), asked: map[uint64]wire.Seal{}}
	if s.Rig, err = rig.New(rig.Options{Game: skirmish.Game, Content: game, Seed: 1, Observe: s.observe}); err != nil {
		t.Fatal(err)
	}
	if direct {
		s.AllowDirect(virtual.Conditions{Delay: 10 * time.Millisecond})
	}
	for range players {
		s.AddPlayer(virtual.Conditions{Delay: 20 * time.Millisecond, Loss: 0.02}).Launch()
	}
	for range 3 * time.Second / bots.SteerEvery {
		s.Clock.Run(bots.SteerEvery)
		for i, p := range s.Players {
			s.crew.Steer(s.Clock.Now(), i, p.Station)
		}
	}
	return s
}

func (s *siege) observe(_, _ actor.ID, message any) {
	switch m := message.(type) {
	case mail.Replay:
		var e audit.Evidence
		if err := e.Unmarshal(m.Evidence); err != nil {
			s.t.Fatal(err)
		}
		s.asked[m.ID] = e.Seal
	case mail.Replayed:
		seal := s.asked[m.ID]
		if s.passed = append(s.passed, seal); m.Verdict.Result != audit.Passed {
			s.t.Errorf("window %d of reign %d: %v", seal.Window, seal.Reign, m.Verdict)
		}
	}
}

func (s *siege) host() *rig.Player {
	for _, p := range s.Players {
		if p.Station != nil && p.Station.Network(s.Clock.Now()).Hosting && p.Station.Status().Host == p.ID {
			return p
		}
	}
	s.t.Fatal("there is no host")
	return nil
}

// unbroken checks that the windows of a reign have all passed, from its first, and returns the latest.
func (s *siege) unbroken(reign wire.Reign) (latest wire.Seal) {
	s.t.Helper()
	seen := map[uint32]bool{}
	for _, seal := range s.passed {
		if seal.Reign == reign {
			if seen[seal.Window] = true; seal.Window > latest.Window {
				latest = seal
			}
		}
	}
	if len(seen) == 0 || len(seen) != int(latest.Window) {
		s.t.Errorf("of reign %d, these windows passed: %v", reign, seen)
	}
	return latest
}

func TestEveryWindowPassesThroughBothKindsOfMigration(t *testing.T) {
	s := newSiege(t, 3, false)
	giver := s.host()
	giver.Hide(true, 0)
	s.Clock.Run(5 * time.Second)
	if last := s.unbroken(1); !last.Last || last.Handover == (wire.Digest{}) {
		t.Errorf("the giver's last seal is %+v", last)
	}
	heir, graceful := s.host(), false
	for _, event := range heir.Station.Events() {
		graceful = graceful || event == client.HostChanged{Host: heir.ID, Graceful: true}
	}
	if !graceful {
		t.Error("the heir did not take the handover")
	}

	// It is deposed in its absence, and answers for its reign when it is back.
	heir.Partition(4 * time.Second)
	s.Clock.Run(10 * time.Second)
	if last := s.unbroken(2); !last.Last || last.Handover != (wire.Digest{}) {
		t.Errorf("the deposed host's last seal is %+v", last)
	}
	s.unbroken(3)
}

func TestAHostThatPlaysOnWithoutItsNodePasses(t *testing.T) {
	s := newSiege(t, 3, true)
	host := s.host()
	s.Crash(false)
	s.Clock.Run(5 * time.Second)
	// The node comes back with a player away, whom the host still hears.
	s.Players[int(host.ID)%3].Unplug(5 * time.Second)
	s.Restart()
	s.Clock.Run(9 * time.Second)
	if latest := s.unbroken(1); s.host() != host || latest.Window < 4 {
		t.Errorf("only %d windows passed", latest.Window)
	}
}

func TestASlowHostPassesAndAnswersBeforeItCloses(t *testing.T) {
	s := newSiege(t, 1, false)
	host := s.host()
	host.Hide(true, time.Second)
	s.Clock.Run(4 * time.Second)
	host.Hide(false, 0)
	s.Clock.Run(time.Second)
	tick, waited := host.Station.Draw(s.Clock.Now()).World.Tick, time.Duration(0)
	for ; !host.Station.Retire() && waited < time.Second; waited += client.TickTime {
		s.Clock.Run(client.TickTime)
	}
	host.Kill(false)
	s.Clock.Run(time.Second)
	if latest := s.unbroken(1); latest.Tick < tick || waited >= time.Second {
		t.Errorf("it closed at tick %d after %v, and passed up to tick %d", tick, waited, latest.Tick)
	}
}
