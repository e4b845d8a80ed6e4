package sim_test

import (
	"fmt"

	"github.com/orrery/orrery/sim"
)

func Example() {
	var layout sim.Layout
	ships := sim.NewPool(&layout, 100)
	bodies := sim.NewComponent[body](ships, tables.Component("body"))

	frame := layout.NewFrame()
	row, _ := ships.Add(frame)
	ship := ships.Entity(frame, row)
	bodies.Get(frame, ship).Health -= 30
	saved := frame.Save(nil)

	ships.Remove(frame, row)
	fmt.Println(bodies.Get(frame, ship))

	err := frame.Load(saved)
	fmt.Println(bodies.Get(frame, ship).Health, err)
	// Output:
	// <nil>
	// 70 <nil>
}
