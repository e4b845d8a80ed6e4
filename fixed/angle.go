package fixed

import "math/bits"

// Angle is a direction, in 65,536ths of a turn from +X toward +Y. It wraps as
// angles do, and int16(a-b) is the shorter way round from b to a.
type Angle uint16

// Parts of a turn.
const (
	QuarterTurn Angle = 1 << 14
	HalfTurn    Angle = 1 << 15
)

// Sin returns the sine, to within 2^-32. It is exact at each quarter turn.
func (a Angle) Sin() Num {
	within := a % HalfTurn
	sine := quarterSine(min(within, HalfTurn-within))
	if a >= HalfTurn {
		return -sine
	}
	return sine
}

// Cos returns the cosine, as accurately as [Angle.Sin].
func (a Angle) Cos() Num { return (a + QuarterTurn).Sin() }

// Vec returns the unit vector that points along a.
func (a Angle) Vec() Vec2 { return Vec2{a.Cos(), a.Sin()} }

// quarterSine sums Taylor's series to the 15th power, with 62 bits after the point.
func quarterSine(a Angle) Num {
	const one = 1 << 62
	const step = 442_139_859_501_778 // 2π/65,536
	mul := func(a, b uint64) uint64 {
		hi, lo := bits.Mul64(a, b)
		return hi<<2 | lo>>62
	}
	x := uint64(a) * step
	xx := mul(x, x)
	sum := uint64(one / 1_307_674_368_000)
	sum = one/6_227_020_800 - mul(xx, sum)
	sum = one/39_916_800 - mul(xx, sum)
	sum = one/362_880 - mul(xx, sum)
	sum = one/5_040 - mul(xx, sum)
	sum = one/120 - mul(xx, sum)
	sum = one/6 - mul(xx, sum)
	sum = one - mul(xx, sum)
	return Num((mul(x, sum) + 1<<29) >> 30)
}

// Atan2 returns the direction of (x, y), to within 0.51 of an Angle's step. It is zero for (0, 0).
func Atan2(y, x Num) Angle {
	var a Angle
	if ax, ay := x.Abs(), y.Abs(); ay <= ax {
		a = octantAtan(ay.Div(ax))
	} else {
		a = QuarterTurn - octantAtan(ax.Div(ay))
	}
	if x < 0 {
		a = HalfTurn - a
	}
	if y < 0 {
		a = -a
	}
	return a
}

// octantAtan returns the arctangent of t in 0..1.
func octantAtan(t Num) Angle {
	const stepsPerRadian Num = 44_798_133_900_177 // 65,536/2π
	var steps Num
	if t > One*414/1000 {
		// The series is slow near 1, so measure from the diagonal there.
		steps, t = Int(int(QuarterTurn/2)), (t - One).Div(t+One)
	}
	// Every factor is below 1/2 or is multiplied by one that is, so no product overflows.
	tt := t * t >> fractionBits
	sum := One / 11
	for n := Num(9); n > 0; n -= 2 {
		sum = One/n - tt*sum>>fractionBits
	}
	return Angle((steps + t.Mul(sum).Mul(stepsPerRadian) + Half).Floor())
}
