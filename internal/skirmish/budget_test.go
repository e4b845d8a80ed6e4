package skirmish

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// From s, a player sees n, f and b, but not h. In the hall there is nowhere to hide.
const (
	courtyard = `
		s...n........f......b.
		......................
		......................
		##################.###
		.h....................
		......................`
	hall = "s....n....f....b. ................. ................."
)

// newBudget has units that neither walk nor shoot.
func newBudget(t rapid.TB, picture string, most int) *rig {
	still := map[string]map[string]float64{"grunt": {"speed": 0, "volley": 0}}
	return newRig(t, client.Bubble{Level: draw(picture), Units: still, MaxAI: most}, 1)
}

func (r *rig) ranked(place string, count, priority int32) *sensor.Sensor {
	s := r.squad(place, "grunt", count)
	schema.View[sensor.SquadAuth](s.Auth).Priority = priority
	r.command(s, "place")
	r.step()
	return s
}

func (r *rig) expectFielded(when string, squads []*sensor.Sensor, want ...int) {
	r.Helper()
	var got []int
	for _, s := range squads {
		got = append(got, r.fielded(s.ID))
	}
	if !slices.Equal(got, want) {
		r.Fatalf("%s, the squads have %v on the map, want %v", when, got, want)
	}
}

func (r *rig) healths(squad *sensor.Sensor) (all []fixed.Num) {
	for _, u := range units.Rows(r.frame) {
		if sensor.ID(u.Squad) == squad.ID {
			all = append(all, u.Health)
		}
	}
	slices.Sort(all)
	return all
}

func TestTheHiddenYieldFirstAndThenTheFarthest(t *testing.T) {
	r := newBudget(t, courtyard, 6)
	ambient := []*sensor.Sensor{r.ranked("n", 2, 0), r.ranked("f", 2, 0), r.ranked("h", 2, 0)}
	r.ranked("b", 2, 50)
	r.expectFielded("for two", ambient, 2, 2, 0)
	r.ranked("b", 2, 50)
	r.expectFielded("for four", ambient, 2, 0, 0)
}

func TestYieldingIsNoKillAndHealsNothing(t *testing.T) {
	for name, handover := range map[string]func(*rig){
		"one host": func(*rig) {},
		"saved": func(r *rig) {
			state := r.Save(nil)
			if r.world = r.newWorld(); r.Load(state) != nil {
				r.Fatal("the state does not load")
			}
		},
		"adopted": func(r *rig) { r.commit(); r.migrate(r.duplicas()) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newBudget(t, courtyard, 4)
			ambient := r.ranked("f", 4, 0)
			health := r.health(ambient)
			r.Apply(health)
			for row := range 4 {
				r.hurt(row, fixed.Int(10+15*row))
			}
			wounds, fraction := r.healths(ambient), sensed[sensor.HealthSense](r, health).Fraction
			check := func(when string, fielded int) {
				t.Helper()
				r.expectFielded(when, []*sensor.Sensor{ambient}, fielded)
				if got := sensed[sensor.HealthSense](r, health).Fraction; r.alive(ambient) != 4 || got != fraction {
					t.Fatalf("%s, %d are alive at %v, want 4 at %v", when, r.alive(ambient), got, fraction)
				}
			}
			boss := r.ranked("b", 3, 1)
			check("with the boss", 1)
			stayed := r.healths(ambient)
			handover(r)
			r.idle(60 * client.TickRate)
			if check("after the handover", 1); !slices.Equal(r.healths(ambient), stayed) {
				t.Errorf("the one who stayed went from %v to %v", stayed, r.healths(ambient))
			}
			r.command(boss, "despawn")
			r.idle(restTicks + client.TickRate)
			if check("afterwards", 4); name != "adopted" && !slices.Equal(r.healths(ambient), wounds) {
				t.Errorf("they left with %v, and came back with %v", wounds, r.healths(ambient))
			}
		})
	}
}

func TestYieldedUnitsComeBackOutOfSightIfTheyCan(t *testing.T) {
	for picture, hidden := range map[string]bool{courtyard: true, hall: false} {
		r := newBudget(t, picture, 3)
		ambient, boss := []*sensor.Sensor{r.ranked("f", 3, 0)}, r.ranked("b", 3, 1)
		for range 5 {
			r.command(boss, "despawn")
			r.idle(restTicks - 1)
			r.expectFielded("between waves", ambient, 0)
			r.command(boss, "place")
			r.step()
		}
		r.command(boss, "despawn")
		if r.idle(restTicks + client.TickRate); !hidden {
			r.expectFielded("while watched", ambient, 0)
			r.idle(shyTicks)
		}
		r.expectFielded("in the end", ambient, 3)
		for _, u := range units.Rows(r.frame) {
			if r.watched(u.pos()) == hidden {
				t.Errorf("a unit came back at %v", u.pos())
			}
		}
	}
}

func TestEqualsShareAndThenKeepStill(t *testing.T) {
	r := newBudget(t, courtyard, 9)
	all := []*sensor.Sensor{r.ranked("h", 9, 0), r.ranked("h", 9, 0), r.ranked("n", 2, 0)}
	r.expectFielded("at once", all, 4, 3, 2)
	serial := globals.Get(r.frame).Serial
	if r.idle(4 * turnTicks); globals.Get(r.frame).Serial != serial {
		t.Error("units came and went with nothing happening")
	}
}

func TestEveryEqualGetsATurn(t *testing.T) {
	r := newBudget(t, hall, 1)
	all := []*sensor.Sensor{r.ranked("n", 2, 0), r.ranked("f", 2, 0), r.ranked("b", 2, 0)}
	var turns [3]int
	stood := map[uint32]int{}
	for range 12 * turnTicks {
		r.step()
		for i, s := range all {
			turns[i] += r.fielded(s.ID)
		}
		for _, tag := range units.tags.Rows(r.frame) {
			stood[tag.ID]++
		}
	}
	if slices.Min(turns[:]) < 2*turnTicks-5 || len(stood) > 12 {
		t.Errorf("the squads stood for %v ticks, in %d turns", turns, len(stood))
	}
}

func TestYieldingAndReturningAllocateNothing(t *testing.T) {
	r := newBudget(t, hall, 1)
	r.ranked("n", 2, 0)
	r.ranked("f", 2, 0)
	serial := globals.Get(r.frame).Serial
	if n := testing.AllocsPerRun(1, func() { r.idle(4 * turnTicks) }); n != 0 || globals.Get(r.frame).Serial == serial {
		t.Errorf("%v allocations, or nobody took a turn", n)
	}
}

func TestTheBudgetAlwaysHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		most := rapid.IntRange(1, 12).Draw(t, "most")
		r := newBudget(t, courtyard, most)
		var all []*sensor.Sensor
		for _, place := range []string{"n", "f", "h", "b"} {
			all = append(all, r.ranked(place, rapid.Int32Range(1, 8).Draw(t, "count"), rapid.Int32Range(0, 2).Draw(t, "priority")))
			r.Apply(r.health(all[len(all)-1]))
		}
		var stale replica.World
		for range 12 {
			squad := rapid.SampledFrom(all).Draw(t, "squad")
			action := rapid.SampledFrom([]string{"place", "despawn", "hurt", "migrate"}).Draw(t, "action")
			if u, row := units.find(r.frame, squad.ID); action == "hurt" && u != nil {
				r.hurt(row, fixed.Int(50))
			} else if action == "place" || action == "despawn" {
				r.command(squad, action)
			}
			r.commit()
			if action == "migrate" {
				// It has seen units come, but none go.
				for o := range r.duplicas().All() {
					if _, known := stale.Find(o.ID); !known {
						stale.Add(o)
					}
				}
				r.migrate(&stale)
			}
			for range rapid.SampledFrom([]int{1, 40, 500}).Draw(t, "ticks") {
				if units.Len(r.frame) > most {
					t.Fatalf("%d units are on the map", units.Len(r.frame))
				}
				r.step()
			}
			for _, s := range r.sensors {
				if want, got := fields(s.Kind.Sense, s.Sense), fields(s.Kind.Sense, r.peek(s).Sense); got != want {
					t.Fatalf("%s went from%s to%s", s.Kind.Name, want, got)
				}
			}
		}
		r.idle(restTicks + shyTicks + 1)
		priority := func(s *sensor.Sensor) int32 { return schema.View[sensor.SquadAuth](s.Auth).Priority }
		for _, waiter := range all {
			for _, other := range all {
				if r.fielded(waiter.ID) < int(r.alive(waiter)) && priority(other) < priority(waiter) && r.fielded(other.ID) > 0 {
					t.Fatalf("squad %d waits on the lower squad %d", waiter.ID.Number(), other.ID.Number())
				}
			}
		}
	})
}
