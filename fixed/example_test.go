package fixed_test

import (
	"fmt"

	"github.com/orrery/orrery/fixed"
)

func Example() {
	speed := fixed.Ratio(5, 2)
	from, to := fixed.Vec2{}, fixed.Vec2{X: fixed.Int(3), Y: fixed.Int(4)}
	fmt.Println(from.Dist(to).Div(speed), "seconds")
	fmt.Println(from.Lerp(to, fixed.Half), fixed.QuarterTurn.Vec().Scale(speed))
	// Output:
	// 2 seconds
	// (1.5, 2) (0, 2.5)
}

func ExampleVec3_Cross() {
	fmt.Println(fixed.Vec3{X: fixed.One}.Cross(fixed.Vec3{Y: fixed.Int(2)}).Unit())
	// Output: (0, 0, 1)
}
