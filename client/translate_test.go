package client

import (
	"testing"

	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
)

// stepper's avatars have one field, which prediction raises by the number of objects in sight.
type stepper struct{ Simulation }

func (stepper) Predict(avatar, _ []byte, world *replica.World) { avatar[0] += byte(world.Len()) }

func (stepper) Locate(avatar []byte, _ *replica.World) (fixed.Vec3, bool) {
	return fixed.Vec3{X: fixed.Num(avatar[0])}, true
}

func TestTranslatorHidesWhatIsNew(t *testing.T) {
	own := schema.MustParse("own", "class car { x: count = 1 }")
	node := schema.MustParse("node", "class cone {} class car { fuel: count = 9, x: count = 1 } class truck extends car { load: count = 5 }")
	b := &bubble{station: &Station{player: 7, config: Config{Game: Game{Schema: own}}}, setting: &setting{schema: node}, simulation: stepper{}}
	b.translate()

	var world replica.World
	truck := node.Class("truck")
	world.Add(replica.Object{ID: 1, Class: node.Class("cone")})
	world.Add(replica.Object{ID: 2, Class: truck, Owner: 7, Record: truck.New()})
	view := b.translator.view(&world)
	if o, _ := view.Avatar(7); view.Len() != 1 || o.Class != own.Class("car") || o.Record[0] != 1 {
		t.Errorf("the game sees %d objects, and its avatar as %+v", view.Len(), o)
	}

	avatar := truck.New()
	truck.Field("fuel").Set(avatar, 3)
	b.simulation.Predict(avatar, nil, &world)
	if x, fuel := truck.Field("x").Get(avatar), truck.Field("fuel").Get(avatar); x != 2 || fuel != 3 {
		t.Errorf("after prediction x is %d and fuel %d, want 2 and 3", x, fuel)
	}
	if at, _ := b.simulation.(Locator).Locate(avatar, &world); at.X != 2 {
		t.Errorf("located at %v", at)
	}
	if n := testing.AllocsPerRun(10, func() {
		world.Tick++
		b.simulation.Predict(avatar, nil, &world)
		b.translator.view(&world)
	}); n != 0 {
		t.Errorf("a frame allocates %v times", n)
	}
}

func TestSchemasThatPackAlikeNeedNoTranslator(t *testing.T) {
	own := schema.MustParse("own", "class car { x: angle(8) }")
	for _, node := range []*schema.Schema{own, schema.MustParse("node", "version 2; class car { x: angle(8) smooth }")} {
		if agreed, err := agree(own, node.Compact()); agreed != own || err != nil {
			t.Errorf("version %d is not taken as the game's own (%v)", node.Version, err)
		}
	}
	if _, err := agree(own, []byte("class {")); err == nil {
		t.Error("took a malformed schema")
	}
}
