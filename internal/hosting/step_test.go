package hosting

import (
	"slices"
	"testing"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// steps is a simulation that only keeps the last inputs.
type steps struct {
	Simulation
	inputs []Input
}

func (s *steps) Step(_ uint32, inputs []Input) { s.inputs = slices.Clone(inputs) }

func TestASimulationIsGivenOnlyATickThatCouldHaveBeenSeen(t *testing.T) {
	for _, c := range []struct{ tick, seen, want uint32 }{
		{1000, 995, 995}, {1000, 1000, 1000}, {1000, 1001, 1000}, {1000, 1 << 30, 1000}, {1000, 0, 1000 - MaxSeenAge}, {10, 1<<32 - 5, 0},
	} {
		simulation := new(steps)
		course := New(new(schema.Schema), 0)
		course.Seat(&wire.Roster{Seats: []wire.Seat{{Player: 1}, {Player: 2, Watching: true}}})
		course.simulation, course.tick = simulation, c.tick-1
		course.Step([]Input{{Player: 1, Seen: c.seen}, {Player: 2}, {Player: 3}})
		if got := simulation.inputs; len(got) != 1 || got[0].Seen != c.want {
			t.Errorf("at tick %d, a claim to have seen %d gives %+v, want %d", c.tick, c.seen, got, c.want)
		}
	}
}
