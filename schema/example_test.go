package schema_test

import (
	"fmt"

	"github.com/orrery/orrery/schema"
)

func Example() {
	crate := schema.MustParse("game.schema", `
		class Crate {
			health: int(0..100) = 100
			open: bool
		}`).Class("Crate")

	sent := crate.New()
	crate.Field("health").Set(sent, 40)
	packed := crate.Pack(nil, sent)

	received := crate.New()
	if err := crate.Unpack(received, packed); err != nil {
		panic(err)
	}
	fmt.Println(len(packed), "byte, health", crate.Field("health").Get(received))
	// Output: 1 byte, health 40
}

func ExampleParse() {
	_, err := schema.Parse("game.schema", []byte("class Crate { owner: palyer }"))
	fmt.Println(err)
	// Output: game.schema:1:22: there is no type or enum "palyer" (did you mean "player"?)
}

func ExampleView() {
	// This is the struct that `orrery gen` writes for the class below.
	type Crate struct {
		Health int32
		Open   bool
		_      [3]byte
	}
	table := schema.MustParse("game.schema", "class Crate { health: int(0..100) = 100, open: bool }").Class("Crate")

	rec := table.New()
	schema.View[Crate](rec).Health -= 25
	fmt.Println(table.Field("health").Get(rec))
	// Output: 75
}

func ExampleCommand_Run() {
	lift := schema.MustParse("game.schema", `
		sensor lift at place {
			auth { floor: int(0..9) }
			sense { arrived: bool = true }
			command call(to: int(0..9)) { floor = to; arrived = false }
		}`).Sensor("lift")

	auth, sense, call := lift.Auth.New(), lift.Sense.New(), lift.Command("call")
	params := call.Params.New()
	call.Params.Field("to").Set(params, 3)
	call.Run(auth, sense, params)
	fmt.Println(lift.Auth.Field("floor").Get(auth), lift.Sense.Field("arrived").Get(sense), call.Resets)
	// Output: 3 0 true
}
