package auditor_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/bots"
	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/cheat"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/rig"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/virtual"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/internal/world"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/transport"
)

const heistGame = `
[bubbles.pit]
map = "pit.tmx"
[activities.heist]
script = "heist.lua"
[units.dummy]
speed = 0
volley = 0
health = 400
`

const heistScript = `
local guards = bubble("pit"):squad("den", { unit = "dummy", count = 3 })
function main()
  wait(function() return bubble("pit").host end)
  guards:place()
  objective("Kill", guards)
  wait(function() return guards.alive == 0 end)
  reward("crown", 1, { valuable = true })
end
`

// A heist is the whole system: two bots on a short mission for a valuable reward. The first hosts.
type heist struct {
	*rig.Rig
	t    *testing.T
	crew *bots.Crew

	// steps names each kind of message that has had to do with the audit or the reward, in order.
	steps  []string
	onStep func(step string)
}

func newHeist(t *testing.T, settings string, cheating bool) *heist {
	return newHeistIn(t, func(*rig.Options) {}, settings, cheating)
}

func newHeistIn(t *testing.T, edit func(*rig.Options), settings string, cheating bool) *heist {
	pit, err := os.ReadFile("../links/testdata/arena/pit.tmx")
	must(t, err)
	game, err := content.Load(fstest.MapFS{"orrery.toml": {Data: []byte(heistGame + settings)}, "pit.tmx": {Data: pit}, "heist.lua": {Data: []byte(heistScript)}})
	must(t, err)
	h := &heist{t: t, crew: bots.NewCrew("heist", 2), onStep: func(string) {}}
	options := rig.Options{Game: skirmish.Game, Content: game, Seed: 1, Observe: h.observe}
	edit(&options)
	h.Rig, err = rig.New(options)
	must(t, err)
	host, peer := h.AddPlayer(virtual.Conditions{Delay: 15 * time.Millisecond}), h.AddPlayer(virtual.Conditions{Delay: 20 * time.Millisecond})
	if cheating {
		host.Configure = cheat.New(cheat.Kills, 1).Install
	}
	host.Launch()
	peer.Launch()
	return h
}

// alone leaves the first player to play by themself.
func (h *heist) alone() {
	h.Players[1].Kill(false)
	h.Players, h.crew = h.Players[:1], bots.NewCrew("heist", 1)
}

func (h *heist) observe(from, to actor.ID, message any) {
	step := fmt.Sprintf("%T from %s to %s", message, from.Kind, to.Kind)
	switch m := message.(type) {
	case mail.FromStation:
		step += fmt.Sprintf(" with %T", m.Message)
	case mail.Effects:
		step += fmt.Sprint(" of kind ", m.Effects[0].Kind)
	case mail.Findings:
		step += fmt.Sprint(" up to ", min(m.Number, 2))
	}
	_, paying := message.(mail.Effects)
	_, paid := message.(mail.Applied)
	if (paying || paid || from.Kind == mail.AuditorKind || to.Kind == mail.AuditorKind) && !slices.Contains(h.steps, step) {
		h.steps = append(h.steps, step)
		h.Clock.After(0, func() { h.onStep(step) })
	}
}

// play returns each player's crowns, and how many hosts were accused.
func (h *heist) play() string {
	h.t.Helper()
	for deadline := h.Clock.Now().Add(time.Minute); !h.crew.Done() && h.Clock.Now().Before(deadline); h.Clock.Run(3 * client.TickTime) {
		for i, p := range h.Players {
			h.crew.Steer(h.Clock.Now(), i, p.Station)
		}
	}
	report, err := h.crew.Report(h.Clock.Now())
	must(h.t, err)
	must(h.t, h.Err())
	return fmt.Sprintf("%s%s: %d and %d crowns, %d accused", report.Outcome, report.Error, report.Rewards["1"]["crown"], report.Rewards["2"]["crown"], len(h.Accusations))
}

func TestTheServerMayRestartAtEachStepOfAHold(t *testing.T) {
	for cheating, want := range map[bool]string{false: "complete: 1 and 1 crowns, 0 accused", true: "complete: 0 and 1 crowns, 1 accused"} {
		// With no allowance, a restart that left an honest host unproven would cost them the crown.
		const strict = "[audit]\nunproven = 0"
		smooth := newHeist(t, strict, cheating)
		if got := smooth.play(); got != want || len(smooth.steps) < 12 {
			t.Fatalf("got %q, want %q, after %q", got, want, smooth.steps)
		}
		for _, step := range smooth.steps {
			h, restarted := newHeist(t, strict, cheating), false
			h.onStep = func(reached string) {
				if reached == step {
					h.Crash(false)
					h.Clock.After(200*time.Millisecond, h.Restart)
					restarted = true
				}
			}
			if got := h.play(); got != want || !restarted {
				t.Errorf("with a restart (%v) at %s: got %q, want %q", restarted, step, got, want)
			}
		}
	}
}

func TestACheatIsDeposed(t *testing.T) {
	h := newHeist(t, "", true)
	h.play()
	h.Clock.Run(3 * time.Minute)
	if status := h.Players[1].Station.Status(); status.Host != 2 || status.Reign != 2 {
		t.Errorf("player %d hosts reign %d", status.Host, status.Reign)
	}
	h.Players[1].Kill(false)
	h.Clock.Run(3 * time.Second)
	if host := h.Players[0].Station.Status().Host; host != 1 {
		t.Errorf("the cheat is alone, and player %d hosts", host)
	}
}

func TestPullingTheCableIsNoAccusationAndNoSurePay(t *testing.T) {
	for allowance, want := range []string{"complete: 0 and 1 crowns, 0 accused", "complete: 1 and 1 crowns, 0 accused"} {
		h := newHeist(t, fmt.Sprint("[audit]\nunproven = ", allowance), true)
		host := h.Players[0]
		h.onStep = func(step string) {
			if step == fmt.Sprintf("%T from auditor to player", &wire.Challenge{}) {
				host.Kill(true)
				host.Launch()
			}
		}
		if got := h.play(); got != want {
			t.Errorf("with an allowance of %d: got %q, want %q", allowance, got, want)
		}
	}
}

func TestAHostRestartedUnderItsOldNumberIsNotAccused(t *testing.T) {
	h := newHeist(t, "[audit]\nshare = 1", false)
	h.alone()
	host := h.Players[0]
	host.Configure = func(config *client.Config) { config.Seed = 7 }
	relaunch := func() { host.Kill(true); host.Launch() }
	relaunch()
	h.Clock.After(5500*time.Millisecond, relaunch)
	got := h.play()
	h.Clock.Run(time.Minute)
	if reign := host.Station.Status().Reign; got != "complete: 1 and 0 crowns, 0 accused" || len(h.Accusations) > 0 || reign != 2 {
		t.Errorf("%s, then %d, in reign %d", got, len(h.Accusations), reign)
	}
}

func TestAHostThatCannotBeAuditedGivesWay(t *testing.T) {
	h := newHeist(t, "[audit]\nunproven = 0", false)
	other := h.Players[0]
	other.Kill(false)
	other.Configure = func(config *client.Config) { config.Game.Revision++ }
	other.Launch()
	if got := h.play(); got != "complete: 0 and 1 crowns, 0 accused" || other.Station.Status().Host != 2 {
		t.Errorf("%s, and player %d hosts", got, other.Station.Status().Host)
	}
}

// The auditor never hears of the reign while its host plays, so the evidence has none of the reports.
func TestPlayIsUnprovenWhileWordOfItsElectionIsLost(t *testing.T) {
	for name, build := range map[string]int{"a recorded reign": 0, "a reign of another build": 1} {
		h := newHeistIn(t, func(o *rig.Options) { o.Drop = lostUntilHeld[mail.Oversight]() }, "[audit]\nunproven = 0", false)
		h.alone()
		host := h.Players[0]
		host.Kill(false)
		host.Configure = func(config *client.Config) { config.Game.Revision += build }
		host.Launch()
		if got := h.play(); got != "complete: 0 and 0 crowns, 0 accused" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestPlayIsUnprovenIfItsInstancesNodeLacksTheSimulation(t *testing.T) {
	for name, c := range map[string]struct {
		allowance int
		late      bool
	}{"with an allowance": {1, false}, "with none": {0, false}, "and is asked only once the reward is held": {0, true}} {
		h := newHeistIn(t, func(o *rig.Options) {
			games, err := catalog.New(o.Content, o.Game.Schema, nil)
			must(t, err)
			o.Recast = func(kinds []actor.Kind) { copy(kinds, world.Kinds(games)) }
			if c.late {
				o.Drop = lostUntilHeld[mail.Findings]()
			}
		}, fmt.Sprint("[audit]\nunproven = ", c.allowance), false)
		if got, want := h.play(), fmt.Sprintf("complete: %d and 1 crowns, 0 accused", c.allowance); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// lostUntilHeld drops each message of a type, until a reward waits for the auditor.
func lostUntilHeld[M any]() func(_, _ actor.ID, message any) bool {
	held := false
	return func(_, to actor.ID, message any) bool {
		if m, ok := message.(mail.Effects); ok && to.Kind == mail.AuditorKind && m.Effects[len(m.Effects)-1].Kind != mail.Watch {
			held = true
		}
		_, lost := message.(M)
		return lost && !held
	}
}

// tamper lets a test change what a player's game sends, or drop it by returning false.
func tamper[M wire.Message](p *rig.Player, change func(M) bool) {
	p.Tamper = func(packet transport.Packet, outward bool, pass func()) {
		message, _ := wire.Decode(packet.Data) // what is relayed is no message
		if m, ok := message.(M); !ok || !outward {
			pass()
		} else if change(m) {
			_ = p.Link.Send(wire.Encode(m)) // a link that fails closes
		}
	}
}

func TestAHostThatRecordsNothingIsNotBelieved(t *testing.T) {
	for players, want := range map[int]string{1: "0 and 0 crowns, 1 accused", 2: "complete: 1 and 1 crowns, 0 accused"} {
		h := newHeist(t, "", false)
		host := h.Players[0]
		tamper(host, func(m wire.ToInstance) bool {
			if report, ok := m.(*wire.Report); ok {
				report.Window = 0
			}
			return !is[*wire.Seal](m)
		})
		if players == 1 {
			h.alone()
		}
		if got := h.play(); !strings.HasSuffix(got, want) || host.Station.Status().Host != schema.Player(players) {
			t.Errorf("of %d: got %q, want %q, and player %d hosts", players, got, want, host.Station.Status().Host)
		}
	}
}

// An honest game's windows may be too large to ask for, so that is no accusation.
func TestAHostThatIsAlwaysUnprovenGivesWay(t *testing.T) {
	h := newHeist(t, "[audit]\nshare = 1", false)
	tamper(h.Players[0], func(m *wire.Seal) bool {
		m.Size = wire.MaxWindow + 1
		return true
	})
	h.play()
	h.Clock.Run(2 * time.Minute)
	if status := h.Players[1].Station.Status(); status.Host != 2 || status.Reign != 2 || len(h.Accusations) > 0 {
		t.Errorf("player %d hosts reign %d, and %d are accused", status.Host, status.Reign, len(h.Accusations))
	}
}

// Only the heir's audit compares a handover with its giver's seal, so without one a giver could doctor it freely.
func TestNothingIsHandedToAHostThatIsNotAudited(t *testing.T) {
	h := newHeist(t, "", false)
	heir := h.Players[1]
	heir.Kill(false)
	heir.Configure = func(config *client.Config) { config.Game.Revision++ }
	heir.Launch()
	h.play()
	h.Players[0].Hide(true, 0)
	h.Clock.Run(3 * time.Second)
	if events := heir.Station.Events(); !slices.Contains(events, client.Event(client.HostChanged{Host: 2})) {
		t.Errorf("the heir saw %v", events)
	}
}

// bulky is a simulation whose windows take many ticks to send.
type bulky struct{ client.Simulation }

var ballast = bytes.Repeat([]byte{1}, 16*wire.MaxAnswer)

func (b bulky) Save(dst []byte) []byte  { return append(b.Simulation.Save(dst), ballast...) }
func (b bulky) Load(state []byte) error { return b.Simulation.Load(bytes.TrimSuffix(state, ballast)) }

// Such a station is still sending a window that has been given up on, when it is asked for the next.
func TestASlowMachineIsNotAccused(t *testing.T) {
	game := skirmish.Game
	game.NewSimulation = func(b client.Bubble) (client.Simulation, error) {
		simulation, err := skirmish.Game.NewSimulation(b)
		return bulky{simulation}, err
	}
	for _, frame := range []time.Duration{3 * time.Second, 7 * time.Second, 11 * time.Second, 30 * time.Second} {
		h := newHeistIn(t, func(o *rig.Options) { o.Game = game }, "[audit]\nshare = 1", false)
		h.alone()
		h.play()
		h.Players[0].Frame = frame
		if h.Clock.Run(15 * time.Minute); len(h.Accusations) > 0 {
			t.Errorf("a host that ticks every %v is accused (silent: %t)", frame, h.Accusations[0].Silent)
		}
	}
}
