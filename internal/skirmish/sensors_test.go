package skirmish

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// imagine gives every sensor any state that an activity could have committed.
func imagine(t *rapid.T, r *rig) {
	flip := func() bool { return rapid.Bool().Draw(t, "flip") }
	count := func() uint32 { return rapid.Uint32().Draw(t, "count") }
	place := func() schema.Place { return schema.Place(rapid.IntRange(0, len(r.level.Places)).Draw(t, "place")) }
	seated := rapid.Map(rapid.IntRange(1, len(r.seats)), func(n int) schema.Player { return schema.Player(n) })
	anyone := rapid.SliceOfNDistinct(rapid.Map(rapid.IntRange(1, 20), func(n int) schema.Player { return schema.Player(n) }), 0, 16, rapid.ID)
	for _, s := range r.sensors {
		s.Generation += uint32(rapid.IntRange(0, 1).Draw(t, "generation"))
		switch s.Kind.Name {
		case "squad":
			auth := schema.View[sensor.SquadAuth](s.Auth)
			auth.Goal = place()
			schema.View[sensor.SquadSense](s.Sense).Alive = rapid.Int32Range(0, auth.Count).Draw(t, "alive")
		case "health":
			squad := r.sensors[s.On.Number()-1]
			alive, of := int64(schema.View[sensor.SquadSense](squad.Sense).Alive), int64(schema.View[sensor.SquadAuth](squad.Auth).Count)
			schema.View[sensor.HealthAuth](s.Auth).Minimum = fixed.Num(rapid.IntRange(0, 1<<16).Draw(t, "floor")) * sliver
			schema.View[sensor.HealthSense](s.Sense).Fraction = fixed.Num(rapid.Int64Range(min(alive, 1), (alive<<16+of-1)/of).Draw(t, "fraction")) * sliver
		case "door":
			schema.View[sensor.DoorAuth](s.Auth).IsOpen = flip()
		case "switch":
			*schema.View[sensor.SwitchSense](s.Sense) = sensor.SwitchSense{On: flip(), UsedBy: seated.Draw(t, "user")}
		case "zone":
			sense := schema.View[sensor.ZoneSense](s.Sense)
			setPlayers(&sense.List, anyone.Draw(t, "inside"))
			sense.Players, sense.Entries = int32(sense.List.Len()), count()
		case "flag":
			schema.View[sensor.FlagAuth](s.Auth).Present = flip()
			player := seated.Draw(t, "bearer")
			*schema.View[sensor.FlagSense](s.Sense) = rapid.SampledFrom([]sensor.FlagSense{{}, {Carrier: player}, {Captured: true, CapturedBy: player}}).Draw(t, "flag")
		case "team":
			*schema.View[sensor.TeamAuth](s.Auth) = sensor.TeamAuth{Respawning: flip(), Rally: place(), Rallies: count()}
			sense := schema.View[sensor.TeamSense](s.Sense)
			setPlayers(&sense.Dead, anyone.Draw(t, "dead"))
			setPlayers(&sense.Fallen, anyone.Draw(t, "fallen"))
			sense.Deaths = count()
		}
	}
}

func TestAfterApplyReadGivesWhatWasApplied(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := newBrawl(t, rapid.Uint64().Draw(t, "seed"), 3)
		m := mob{dice: fixed.Rand(r.seed)}
		for range 3 {
			m.run(r, rapid.IntRange(0, 100).Draw(t, "ticks"))
			imagine(t, r)
			switch rapid.SampledFrom([]string{"same", "duplicas", "some", "none"}).Draw(t, "world") {
			case "same":
				r.reconcile()
			case "duplicas":
				r.migrate(r.duplicas())
			case "some":
				var some replica.World
				for o := range r.duplicas().All() {
					if m.dice.IntN(2) == 0 {
						some.Add(o)
					}
				}
				r.migrate(&some)
			case "none":
				r.migrate(new(replica.World))
			}
			mustAgree(r)
			before := r.Save(nil)
			if r.reconcile(); !bytes.Equal(before, r.Save(nil)) {
				t.Fatal("applying the same sensors again changed the world")
			}
		}
	})
}

// mustAgree checks both what Read says and what other stations are shown.
func mustAgree(r *rig) {
	shown := map[sensor.ID]int32{}
	for o := range r.duplicas().All() {
		switch o.Class.Index {
		case ClassUnit:
			shown[sensor.ID(schema.View[Unit](o.Record).Squad)]++
		case ClassFlag:
			shown[sensor.ID(schema.View[Flag](o.Record).Sensor)]++
		}
	}
	for _, s := range r.sensors {
		read := *s
		read.Sense = s.Kind.Sense.New()
		r.Read(&read)
		want, got := fields(s.Kind.Sense, s.Sense), fields(s.Kind.Sense, read.Sense)
		ok := bytes.Equal(s.Sense, read.Sense)
		switch s.Kind.Name {
		case "squad":
			ok = ok && shown[s.ID] == r.alive(s)
		case "health":
			ok = bytes.Equal(s.Sense, r.peek(s).Sense)
		case "flag":
			present := schema.View[sensor.FlagAuth](s.Auth).Present
			ok = present && ok && shown[s.ID] == 1 || !present && shown[s.ID] == 0
		case "door":
			ok = schema.View[sensor.DoorAuth](s.Auth).IsOpen != r.ground.solid(cellAt(r.ground.standAt(s.Place)))
		case "team":
			dead := &schema.View[sensor.TeamSense](s.Sense).Dead
			ok = ok && !slices.ContainsFunc(avatars.Rows(r.frame), func(a Avatar) bool { return a.Dead != dead.Contains(a.Player) })
		}
		if !ok {
			r.Fatalf("%s %d: applied%s, read%s, with %d objects", s.Kind.Name, s.ID.Number(), want, got, shown[s.ID])
		}
	}
}

func TestHealthStopsExactlyAtItsFloor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tuning := map[string]map[string]float64{"grunt": {"health": rapid.Float64Range(1, 500).Draw(t, "health")}}
		r := newRig(t, client.Bubble{Level: draw(fortress), Units: tuning}, 0)
		squad := r.squad("a", "grunt", rapid.Int32Range(1, 9).Draw(t, "count"))
		health, floor := r.health(squad), fixed.Num(rapid.IntRange(0, 1<<16).Draw(t, "floor"))*sliver
		r.command(squad, "place")
		r.command(health, "floor", int64(floor))
		for !r.shielded(squad.ID) && r.alive(squad) > 0 {
			if got := sensed[sensor.HealthSense](r, health).Fraction; got <= floor {
				t.Fatalf("it reads %v, and can still be hurt", got)
			}
			r.hurt(r.roll(units.Len(r.frame)), shotDamage)
		}
		if got := sensed[sensor.HealthSense](r, health).Fraction; got != floor {
			t.Fatalf("it stopped at %v, not %v", got, floor)
		}
	})
}

func TestUnitsPastTheLimitWaitTheirTurn(t *testing.T) {
	r := newRig(t, client.Bubble{Level: draw(fortress)}, 0)
	for range MaxUnits/64 + 1 {
		r.command(r.squad("a", "grunt", 64), "place")
	}
	last := r.sensors[len(r.sensors)-1]
	health := r.health(last)
	schema.View[sensor.HealthSense](health.Sense).Fraction = fixed.Half
	r.Apply(health)
	if u, _ := units.find(r.frame, last.ID); u != nil || r.alive(last) != 64 {
		t.Fatalf("%d are alive, and %v is on the map", r.alive(last), u)
	}
	r.Keep([]sensor.ID{last.ID, health.ID})
	r.step()
	if got := sensed[sensor.HealthSense](r, health).Fraction; units.Len(r.frame) != 64 || got != fixed.Half {
		t.Errorf("with room, %d are on the map, at %v of their health", units.Len(r.frame), got)
	}
}

func TestKeepRemovesAllOfOtherSensors(t *testing.T) {
	r := newBrawl(t, 1, 2)
	r.Keep(nil)
	if n := r.duplicas().Len(); n != 2 || r.ground.solid(cellAt(r.ground.standAt(r.place("D")))) {
		t.Errorf("%d objects are left for 2 players, or the door still blocks", n)
	}
}

func TestAllAppearOnTheirOwnSideOfADoor(t *testing.T) {
	for _, doorFirst := range []bool{true, false} {
		r := newRig(t, client.Bubble{Level: draw("...#... ..sDa.. ...#...")}, 8)
		door, squad := r.declare("door", "D"), r.squad("a", "grunt", 20)
		if doorFirst {
			r.Apply(door)
		}
		r.command(squad, "place")
		r.Apply(door)
		for _, u := range units.Rows(r.frame) {
			if u.X < fixed.Int(4) {
				t.Errorf("a unit is at %v", u.pos())
			}
		}
		for _, a := range avatars.Rows(r.frame) {
			if a.X > fixed.Int(3) {
				t.Errorf("a player is at %v", a.pos())
			}
		}
	}
}
