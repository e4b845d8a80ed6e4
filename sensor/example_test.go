package sensor_test

import (
	"fmt"

	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// A new host's world is stale: its duplicas show a lever that is off. Applying
// the committed state puts that right, and reading reports what happens next.
func ExampleDefine() {
	type lever struct{ locked, pulled bool }
	kinds := sensor.Kinds[*lever]{
		"switch": sensor.Define(
			func(world *lever, _ *sensor.Sensor, auth *sensor.SwitchAuth, sense *sensor.SwitchSense) {
				world.locked, world.pulled = !auth.Enabled, sense.On
			},
			func(world *lever, _ *sensor.Sensor, sense *sensor.SwitchSense) { sense.On = world.pulled },
		),
	}

	// A station makes these from what its node sends.
	kind := sensor.Schema.Sensor("switch")
	s := &sensor.Sensor{Kind: kind, Auth: kind.Auth.New(), Sense: kind.Sense.New()}
	sense := schema.View[sensor.SwitchSense](s.Sense)
	sense.On = true

	world := &lever{}
	kinds.Apply(world, s)
	fmt.Println("pulled:", world.pulled)

	world.pulled = false
	kinds.Read(world, s)
	fmt.Println("on:", sense.On)
	// Output:
	// pulled: true
	// on: false
}

func ExampleID_Concerns() {
	const ours, theirs sensor.Team = 1, 2
	missions, bubbles := sensor.NewID(ours, 3), sensor.NewID(sensor.Everyone, 3)
	fmt.Println(missions.Concerns(ours), missions.Concerns(theirs), bubbles.Concerns(theirs))
	// Output: true false true
}
