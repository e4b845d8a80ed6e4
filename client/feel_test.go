package client_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/internal/bots"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/rig"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/virtual"
	"github.com/orrery/orrery/schema"
)

const (
	frameTime = time.Second / 60
	feelSeeds = 4
)

// rangeFiles is an open field with one harmless unit, which runs round the players.
func rangeFiles(health int) fstest.MapFS {
	const side = 40
	return fstest.MapFS{
		"orrery.toml": {Data: fmt.Appendf(nil, `name = "range"
[bubbles.field]
map = "field.tmx"
[activities.practice]
script = "practice.lua"
start = "field"
fireteam = 4
[units.hare]
speed = 6
damage = 0
health = %d
`, health)},
		"practice.lua": {Data: []byte(`local hare = bubble("field"):squad("den", { unit = "hare", count = 1 })
function main()
  hare:place()
  sleep(5)
  reward("start", 1)
  wait(function() return false end)
end`)},
		"field.tmx": {Data: fmt.Appendf(nil, `<map version="1.10" orientation="orthogonal" width="%[1]d" height="%[1]d" tilewidth="10" tileheight="10" infinite="0">
<tileset firstgid="1" name="plain" tilewidth="10" tileheight="10" tilecount="1" columns="0"><tile id="0"/></tileset>
<layer id="1" name="walls" width="%[1]d" height="%[1]d"><data encoding="csv">%s0</data></layer>
<objectgroup id="2" name="places">
<object id="1" name="spawn" x="190" y="190" width="20" height="20"/>
<object id="2" name="den" x="260" y="190" width="20" height="20"/>
</objectgroup></map>`, side, strings.Repeat("0,", side*side-1))},
	}
}

// A practice is a host and a peer on the range, with nobody at the controls.
type practice struct {
	*rig.Rig
	t          *testing.T
	host, peer *rig.Player

	// meddle, if set, may change each input before the host applies it.
	meddle func(tick uint32, input *client.Input)
}

type meddling struct {
	client.Simulation
	practice *practice
}

func (m meddling) Step(tick uint32, inputs []client.Input) {
	for i := range inputs {
		if m.practice.meddle != nil {
			m.practice.meddle(tick, &inputs[i])
		}
	}
	m.Simulation.Step(tick, inputs)
}

// newPractice has perfect links.
func newPractice(t *testing.T, seed uint64, health int, direct bool) *practice {
	t.Helper()
	return newPracticeOf(t, 2, seed, health, direct)
}

func newPracticeOf(t *testing.T, players int, seed uint64, health int, direct bool) *practice {
	t.Helper()
	game, err := content.Load(rangeFiles(health))
	if err != nil {
		t.Fatal(err)
	}
	r, err := rig.New(rig.Options{Game: skirmish.Game, Content: game, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	if direct {
		r.AllowDirect(virtual.Conditions{})
	}
	p := &practice{Rig: r, t: t}
	for range players {
		player := r.AddPlayer(virtual.Conditions{})
		player.Configure = func(config *client.Config) {
			config.Bot = nil
			config.Game.NewSimulation = func(b client.Bubble) (client.Simulation, error) {
				simulation, err := skirmish.Game.NewSimulation(b)
				return meddling{simulation, p}, err
			}
		}
		player.Launch()
	}
	crew := bots.NewCrew("practice", players)
	for range 5 * time.Second / bots.SteerEvery {
		r.Clock.Run(bots.SteerEvery)
		for i, player := range r.Players {
			crew.Steer(r.Clock.Now(), i, player.Station)
		}
	}
	host := r.Players[0].Station.Status().Host
	if host == 0 {
		t.Fatal("the mission did not start")
	}
	p.host, p.peer = r.Players[host-1], r.Players[int(host)%players]
	return p
}

// far puts the peer a round trip from its host, and loses 5% of the packets each way.
func (p *practice) far(roundTrip time.Duration) *practice {
	p.peer.Conditions = virtual.Conditions{Delay: roundTrip / 2, Loss: 0.05}
	p.run(3 * time.Second)
	return p
}

// A sight is a player's avatar and the hare, if it lives.
type sight struct {
	me    skirmish.Avatar
	hare  skirmish.Unit
	lives bool
}

func (p *practice) sight(of *rig.Player) (s sight) {
	for o := range of.Station.Draw(p.Clock.Now()).World.All() {
		if o.Owner == of.ID {
			copy(schema.Bytes(&s.me), o.Record)
		} else if o.Class.Index == skirmish.ClassUnit {
			s.lives = copy(schema.Bytes(&s.hare), o.Record) > 0
		}
	}
	return s
}

func (s sight) bearing() float64 {
	return math.Atan2((s.hare.Y - s.me.Y).Float(), (s.hare.X - s.me.X).Float())
}

// frame sets the peer's controls, and returns what it draws a frame later.
func (p *practice) frame(controls skirmish.Controls) sight {
	p.peer.Station.SetInput(schema.Bytes(&controls))
	p.Clock.Run(frameTime)
	return p.sight(p.peer)
}

func (p *practice) run(d time.Duration) (s sight) {
	for range d / frameTime {
		s = p.frame(skirmish.Controls{})
	}
	return s
}

// shoot waits until the hare is crossing the peer's screen at speed, and fires
// once at where it is drawn. It returns the first frame that shows the shot.
func (p *practice) shoot() sight {
	p.t.Helper()
	s := p.run(frameTime)
	for waited, across := 0, 0.0; across < 4; waited++ {
		if waited > 3600 {
			p.t.Fatal("the hare does not run")
		}
		was := s
		s = p.run(frameTime)
		sin, cos := math.Sincos(s.bearing())
		across = math.Abs((s.hare.X-was.hare.X).Float()*sin-(s.hare.Y-was.hare.Y).Float()*cos) / frameTime.Seconds()
	}
	for frames, shots := 0, s.me.Shots; s.me.Shots == shots; frames++ {
		if frames > 2 {
			p.t.Fatal("the shot is not shown within a tick")
		}
		s = p.frame(skirmish.Controls{Fire: true, Aim: fixed.Angle(int32(s.bearing() / math.Pi * (1 << 15)))})
	}
	return s
}

func TestAShotAtWhatIsDrawnHits(t *testing.T) {
	const shots = 10
	for _, c := range []struct {
		name        string
		roundTrip   time.Duration
		withheld    bool
		least, most int
	}{
		{"at 150 ms", 150 * time.Millisecond, false, shots, shots},
		{"but not without the tick that was seen", 150 * time.Millisecond, true, 0, 3},
		{"nor beyond the rewind", 700 * time.Millisecond, false, 0, 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(feelSeeds) {
				p := newPractice(t, seed, 10_000, false).far(c.roundTrip)
				if c.withheld {
					p.meddle = func(tick uint32, input *client.Input) { input.Seen = tick }
				}
				hits, shown := 0, 0
				for range shots {
					before := p.sight(p.host).hare.Health
					if p.shoot().me.ShotHit {
						shown++
					}
					if p.run(time.Second); p.sight(p.host).hare.Health < before {
						hits++
					}
				}
				t.Logf("seed %d: %d of %d hit", seed, hits, shots)
				if hits < c.least || hits > c.most || shown != shots {
					t.Errorf("seed %d: %d hit, want %d to %d, and %d were shown at once as hits", seed, hits, c.least, c.most, shown)
				}
			}
		})
	}
}

func TestOnlyTheHostConfirmsAKill(t *testing.T) {
	for seed := range uint64(feelSeeds) {
		p := newPractice(t, seed, 20, false).far(150 * time.Millisecond)
		for _, refused := range []bool{true, false} {
			p.meddle = func(_ uint32, input *client.Input) {
				if refused {
					input.Record = schema.Bytes(&skirmish.Controls{})
				}
			}
			if s := p.shoot(); !s.me.ShotHit || !p.run(150*time.Millisecond).lives {
				t.Errorf("seed %d: the hit is not shown at once, or the kill is before the host could answer", seed)
			}
			if lives := p.run(time.Second).lives; lives != refused {
				t.Errorf("seed %d: the hare lives is %v, when the host refused the shot is %v", seed, lives, refused)
			}
		}
	}
}

func TestOwnMovementShowsOnTheNextFrame(t *testing.T) {
	for seed := range uint64(feelSeeds) {
		p := newPractice(t, seed, 100, false).far(150 * time.Millisecond)
		for i := range 8 {
			p.Clock.Run(client.TickTime / 8) // to try every part of a tick
			was, way := p.run(time.Second), fixed.Num(1-i%2*2)
			if moved := ((p.frame(skirmish.Controls{MoveX: way * fixed.One}).me.X - was.me.X) * way).Float(); moved < 0.05 {
				t.Errorf("seed %d: a frame after the key, the avatar has moved %.3f m", seed, moved)
			}
		}
	}
}

func TestTheAvatarEasesToWhereTheHostHasIt(t *testing.T) {
	p := newPractice(t, 1, 100, false).far(150 * time.Millisecond)
	p.peer.Station.Network(p.Clock.Now())
	xs := []float64{p.run(frameTime).me.X.Float()}

	// The host walks the peer a metre, and the news comes in a lump.
	pushes := 5
	p.meddle = func(_ uint32, input *client.Input) {
		if input.Player == p.peer.ID && pushes > 0 {
			input.Record, pushes = schema.Bytes(&skirmish.Controls{MoveX: fixed.One}), pushes-1
		}
	}
	p.peer.Conditions.Loss = 1
	p.run(100 * time.Millisecond)
	p.peer.Conditions.Loss = 0
	var steps []float64
	for i := range 120 {
		xs = append(xs, p.run(frameTime).me.X.Float())
		steps = append(steps, xs[i+1]-xs[i])
	}
	if moved := xs[len(xs)-1] - xs[0]; math.Abs(moved-1) > 0.05 || slices.Min(steps) < -0.001 || slices.Max(steps) > 0.15 {
		t.Errorf("it moved %.3f m, in steps of %.3f to %.3f", moved, slices.Min(steps), slices.Max(steps))
	}
	if n := p.peer.Station.Network(p.Clock.Now()).Corrections; n < 1 || n > 5 {
		t.Errorf("%d corrections are counted", n)
	}
}
