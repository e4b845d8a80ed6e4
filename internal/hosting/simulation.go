package hosting

import (
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// Simulation is a client.Simulation that has been through [Adapt].
type Simulation interface {
	world
	Accomplice
	Seat(seats []wire.Seat)
	Step(tick uint32, inputs []Input)
}

type world interface {
	Apply(s *sensor.Sensor)
	Read(s *sensor.Sensor)
	Keep(sensors []sensor.ID)
	Publish(world *replica.World)
	Adopt(world *replica.World)
	Save(dst []byte) []byte
	Load(state []byte) error
}

// These are client.Seat, client.Input and client.Simulation, which cannot be
// named here because that package imports this.
type (
	gameSeat = struct {
		Player      schema.Player
		Team        sensor.Team
		Entry       schema.Place
		Away, Moved bool
		At          fixed.Vec3
	}
	gameInput = struct {
		Player schema.Player
		Record []byte
		Seen   uint32
	}
	game[S ~gameSeat, I ~gameInput] interface {
		world
		Seat(seats []S)
		Step(tick uint32, inputs []I)
	}
)

// Adapt returns a game's simulation as a course uses it.
func Adapt[S ~gameSeat, I ~gameInput](simulation game[S, I]) Simulation {
	return &adapter[S, I]{game: simulation, Accomplice: accompliceOf(simulation)}
}

type adapter[S ~gameSeat, I ~gameInput] struct {
	game[S, I]
	Accomplice
	inputs []I
}

func (a *adapter[S, I]) Seat(seats []wire.Seat) {
	var playing []S
	for _, s := range seats {
		if !s.Watching {
			playing = append(playing, S(gameSeat{Player: s.Player, Team: s.Team, Entry: s.Entry, Away: s.Station == 0, Moved: s.Moved, At: s.At}))
		}
	}
	a.game.Seat(playing)
}

func (a *adapter[S, I]) Step(tick uint32, inputs []Input) {
	a.inputs = a.inputs[:0]
	for _, in := range inputs {
		a.inputs = append(a.inputs, I(gameInput{Player: in.Player, Record: in.Record, Seen: in.Seen}))
	}
	a.game.Step(tick, a.inputs)
}
