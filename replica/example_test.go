package replica_test

import (
	"fmt"

	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
)

func ExampleWorld() {
	body := schema.MustParse("game.schema", "class body { health: int(0..100) = 100 }").Class("body")
	const ada = schema.Player(42)

	// A simulation publishes its objects, in any order.
	var world replica.World
	world.Reset(900)
	world.Add(replica.Object{ID: 7, Class: body, Owner: ada, Record: body.New()})
	world.Add(replica.Object{ID: 3, Class: body, Record: body.New()})

	if avatar, ok := world.Avatar(ada); ok {
		body.Field("health").Set(avatar.Record, 60)
	}
	for o := range world.All() {
		fmt.Println(o.Class.Name, o.ID, body.Field("health").Get(o.Record))
	}
	// Output:
	// body 3 100
	// body 7 60
}
