package scenario_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/audit"
	"github.com/orrery/orrery/internal/cheat"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/transport"
)

// cheats makes a player dishonest from their next launch.
func (s *scene) cheats(p *player, name string, once bool) {
	kind, err := cheat.Parse(name)
	s.check(err)
	p.cheat = cheat.New(kind, s.seed)
	p.cheat.Once = once
	p.cheat.Board(s.Rig, p.Player)
}

func (s *scene) checkAccusation(m mail.Accusation) {
	if p := s.players[m.Player-1]; p.cheat == nil || p.cheat.Kind == cheat.Perjury {
		s.fatalf("at %v, honest host %d is accused in reign %d (silent: %t): %v", s.Clock.Elapsed(), m.Player, m.Reign, m.Silent, m.Verdict)
	}
}

// holdUp delays all that goes one way between a player and the server, and keeps it in order.
func (s *scene) holdUp(p *player, outward bool, by time.Duration) {
	p.Tamper = func(_ transport.Packet, out bool, pass func()) {
		last := &p.heard
		if out {
			last = &p.spoken
		}
		at := s.Clock.Now()
		if out == outward {
			at = at.Add(by)
		}
		if at.After(*last) {
			*last = at
		}
		s.Clock.At(*last, pass)
	}
}

// accused lists who has been passed to moderation, and for what.
func (s *scene) accused() string {
	var all []string
	for _, a := range s.Accusations {
		fault := a.Verdict.Fault.String()
		if a.Silent {
			fault = "silence"
		}
		all = append(all, fmt.Sprintf("P%d for %s", a.Player, fault))
	}
	return list(all)
}

// The second fight waits for the verdict, so it is the teammates' going on under a new host.
const twoFights = `local yard = bubble("yard")
	local guards = yard:squad("camp", { unit = "grunt", count = 10 })
	local warlord = yard:squad("camp", { unit = "boss" })
	local caught
	on("cheat", function(player) caught = player end)
	local function fight(squad, prize)
		squad:place()
		objective("Fight", squad)
		wait(function() return squad.alive == 0 end)
		reward(prize, 1, { valuable = true })
		reward("scrap", 1)
	end
	function main()
		fight(guards, "crown")
		wait(function() return caught and yard.host ~= caught end)
		print(caught.name .. " cheated")
		fight(warlord, "sceptre")
	end`

func TestACheatLosesItsRewardsAndItsTeammatesGoOn(t *testing.T) {
	for kind, fault := range map[cheat.Kind]string{
		cheat.Damage: "state", cheat.Teleport: "state", cheat.Kills: "report", cheat.Input: "input", cheat.Keyframe: "keyframe",
		cheat.Retract: "report", cheat.Handover: "handover", cheat.Command: "message",
	} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(2) {
				s := newScene(t, seed)
				s.direct = seed%2 == 0
				s.folder.addMap("yard", "########### #s......cc# #s......cc# ###########", map[string]string{"c": "camp"})
				s.folder.addScript("mission", twoFights, 3)
				got := s.steps(fmt.Sprintf(`1 cheats once by %s
					start mission with 3
					until 1 lies = 1
					wait 6s # for a forger to run out of credit
					1-3 fights
					until 1-3 outcome = complete within 40s
					print accused, log, 1 inventory, 2-3 inventory`, kind))
				want := fmt.Sprintf("accused: P1 for %s\nlog: P1 cheated\n1 inventory: 2 scrap\n2-3 inventory: 1 crown, 1 sceptre, 2 scrap\n", fault)
				if got != want {
					t.Errorf("seed %d: got\n%swant\n%s", seed, got, want)
				}
			}
		})
	}
}

// Each mishap befalls the player P, for a time of up to T.
var mishaps = []string{
	"P hides and ticks every 1s; wait T; P shows",
	"P hides and ticks every T; wait 50s; P shows",
	"P hears late by T; wait 50s; P hears late by 0s",
	"P speaks late by T; wait 50s; P speaks late by 0s",
	"P hangs; wait T; P shows",
	"P stalls T; wait T",
	"P partitioned T; wait T",
	"P unplugged T; wait T",
	"P loses 60%; wait T; P loses 2%",
	"P lags 2s; wait T; P lags 40ms",
	"P dies; wait T; P launches",
	"P dies silently; wait T; P launches",
	"P reloads; wait 1s",
	"P redials",
	"crash; wait T; restart",
	"crash silently; wait T; restart",
	"lose 30%; wait T; lose 0%",
	"delay reports T; wait T",
}

func TestNoMishapGetsAnHonestHostAccused(t *testing.T) {
	t.Parallel()
	passed := 0
	for seed := range uint64(seeds) {
		s, players := newScene(t, seed), 1+int(seed%3)
		s.direct = seed%2 == 0
		s.folder.addMap("yard", "########### #s......cc# #s......cc# ###########", map[string]string{"c": "camp"})
		s.folder.addScript("mission", `local guards = bubble("yard"):squad("camp", { unit = "grunt", count = 3 })
			function main()
				while true do
					guards:place()
					objective("Fight", guards)
					wait(function() return guards.alive == 0 end)
					reward("crown", 1, { valuable = true })
				end
			end`, players)
		s.watch = func(_, _ actor.ID, message any) {
			if m, ok := message.(mail.Replayed); ok && m.Verdict.Result == audit.Passed {
				passed++
			}
		}
		s.steps(fmt.Sprintf("start mission with %d \n 1-%[1]d fights", players))
		for range 6 {
			p := s.players[s.Rand.IntN(players)]
			if s.elected.Host != 0 && s.Rand.IntN(3) > 0 {
				p = s.players[s.elected.Host-1]
			}
			s.await("a link", func() bool { return p.Link != nil })
			length := time.Duration(1+s.Rand.IntN(1<<(8+s.Rand.IntN(9)))) * time.Millisecond
			mishap := strings.NewReplacer("P", strconv.Itoa(int(p.ID)), "T", length.String(), "; ", "\n").Replace(mishaps[s.Rand.IntN(len(mishaps))])
			s.steps(fmt.Sprintf("%s \n wait %dms", mishap, s.Rand.IntN(4000)))
		}
		s.wait(patience)
	}
	if passed < seeds {
		t.Errorf("only %d windows passed", passed)
	}
}
