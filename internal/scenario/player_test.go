package scenario_test

import (
	"strconv"
	"strings"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/internal/cheat"
	"github.com/orrery/orrery/internal/rig"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/virtual"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/level"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/transport"
)

// press is how many ticks a finger stays on a button.
const press = 3

// A player is a machine, and the hands at its controls.
type player struct {
	*rig.Player
	old   *virtual.Link // a link that the game has let go of, unknown to the server
	dials int

	bot     client.Bot
	auto    bool        // the bot plays
	heading *fixed.Vec2 // until it is reached
	using   int         // ticks for which the button stays down
	firing  int         // and the trigger
	target  fixed.Vec2
	pace    fixed.Num    // of full speed
	level   *level.Level // that the heading is in
	from    fixed.Vec2   // where the walk began
	setOut  time.Time

	cheat *cheat.Cheat // nil for an honest player

	heard, spoken time.Time // when the last packet that is held up each way goes on

	machine client.Machine
	travel  wire.Travel // the last sent
	fetched []string
	mark    fixed.Vec2
}

// player returns the player with a number, or the one last elected as "host".
func (s *scene) player(name string) *player {
	if name == "host" {
		s.await("an election", func() bool { return s.elected.Host != 0 })
		return s.players[s.elected.Host-1]
	}
	for len(s.players) < s.number(name) {
		s.addPlayer()
	}
	return s.players[s.number(name)-1]
}

// several returns the players of a list such as "1,4-6".
func (s *scene) several(names string) (players []*player) {
	for name := range strings.SplitSeq(names, ",") {
		first, last, isRange := strings.Cut(name, "-")
		if !isRange {
			players = append(players, s.player(name))
			continue
		}
		for n := s.number(first); n <= s.number(last); n++ {
			players = append(players, s.player(strconv.Itoa(n)))
		}
	}
	return players
}

// addPlayer gives each player a slower link than the last, so that player 1 is the first host.
func (s *scene) addPlayer() {
	delay := time.Duration(15+5*(len(s.players)%16)) * time.Millisecond
	p := &player{Player: s.AddPlayer(virtual.Conditions{Delay: delay, Jitter: 3 * time.Millisecond}), pace: fixed.One}
	p.Name = "P" + strconv.Itoa(int(p.ID))
	p.Configure = func(config *client.Config) { p.bot, config.Bot = config.Bot, p }
	p.Sending = func(packet transport.Packet) {
		if _, relayed := wire.AsRelay(packet.Data); relayed {
			return
		}
		message, err := wire.Decode(packet.Data)
		s.check(err)
		switch m := message.(type) {
		case *wire.Hello:
			p.dials++
		case *wire.Travel:
			p.travel = *m
		case *wire.Fetch:
			p.fetched = append(p.fetched, m.Bubble)
		}
		s.spring(outward, message)
	}
	s.players = append(s.players, p)
}

func (p *player) Play(view *client.View, input []byte) {
	if p.auto {
		p.bot.Play(view, input)
		return
	}
	if view.Level != p.level {
		p.heading = nil
	}
	var in skirmish.Controls
	if o, ok := view.World.Avatar(view.Player); ok {
		in = p.controls(position(o))
	}
	copy(input, schema.Bytes(&in))
}

func (p *player) controls(me fixed.Vec2) (in skirmish.Controls) {
	if p.heading != nil {
		if way := p.heading.Sub(me); way.LenSq() < fixed.One/8 {
			p.heading = nil
		} else {
			move := way.Angle().Vec()
			in.MoveX, in.MoveY = move.X.Mul(p.pace), move.Y.Mul(p.pace)
		}
	}
	in.Aim = p.target.Sub(me).Angle()
	in.Fire, p.firing = p.firing > 0, max(p.firing-1, 0)
	in.Use, p.using = p.using > 0, max(p.using-1, 0)
	return in
}

func position(o replica.Object) fixed.Vec2 {
	return fixed.Vec2{X: fixed.Num(o.Class.Field("x").Get(o.Record)), Y: fixed.Num(o.Class.Field("y").Get(o.Record))}
}

// view returns what is on the player's screen, or nil.
func (s *scene) view(p *player) *client.View {
	if p.Station == nil {
		return nil
	}
	return p.Station.Draw(s.Clock.Now())
}

// playing reports whether the player has an avatar on the screen.
func (s *scene) playing(p *player) bool {
	view := s.view(p)
	if view == nil {
		return false
	}
	_, ok := view.World.Avatar(p.ID)
	return ok
}
