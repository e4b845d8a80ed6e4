package trial

import (
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

func impossible(refusals []Refusal) []Refusal {
	return slices.DeleteFunc(slices.Clone(refusals), func(r Refusal) bool { return r.Early })
}

func TestABoundThatIsTooTightOnlyDelays(t *testing.T) {
	t.Parallel()
	o := scripted(t, `local guard = bubble("room"):squad("camp", { lasts = 30 })
		function main()
			guard:place()
			objective("Kill", guard)
			wait(function() return guard.alive == 0 end)
			print(now() >= 30)
		end`)
	o.Limit = 0
	for _, o.Faults = range []Faults{{}, allFaults} {
		r := play(t, o)
		if r.Outcome != client.Complete || !slices.Equal(r.Log, []string{"true"}) || len(r.Refusals) == 0 || len(impossible(r.Refusals)) > 0 {
			t.Errorf("with faults %+v: %+v", o.Faults, r)
		}
		if o.Faults != allFaults && (r.Migrations != 0 || r.Seconds > 32) {
			t.Errorf("it took %v s and %d migrations", r.Seconds, r.Migrations)
		}
	}
}

// inventor is a simulation that reports a unit too many in a bubble's first reign.
type inventor struct {
	client.Simulation
	reigns *int
}

func (s inventor) Adopt(world *replica.World) {
	*s.reigns++
	s.Simulation.Adopt(world)
}

func (s inventor) Read(at *sensor.Sensor) {
	if s.Simulation.Read(at); at.Kind.Name == "squad" && *s.reigns == 1 {
		schema.View[sensor.SquadSense](at.Sense).Alive = 2
	}
}

func TestImpossibleReportsEndAReign(t *testing.T) {
	t.Parallel()
	for players, log := range map[int][]string{1: nil, 2: {"another host"}} {
		o := scripted(t, `local room = bubble("room")
			local guard = room:squad("camp")
			function main()
				wait(function() return room.host end)
				local first = room.host
				guard:place()
				objective("Kill", guard)
				wait(function() return guard.alive ~= 1 end)
				if guard.alive > 1 then fail("believed") end
				if room.host ~= first then print("another host") end
			end`)
		honest, reigns := o.Game.NewSimulation, 0
		o.Players, o.Game.NewSimulation = players, func(b client.Bubble) (client.Simulation, error) {
			simulation, err := honest(b)
			return inventor{simulation, &reigns}, err
		}
		r := play(t, o)
		if r.Outcome != client.Complete || !slices.Equal(r.Log, log) || reigns != 2 ||
			len(impossible(r.Refusals)) != 5 || !strings.Contains(r.Refusals[0].Reason, "never placed") {
			t.Errorf("%d players had %d reigns: %+v", players, reigns, r)
		}
	}
}
