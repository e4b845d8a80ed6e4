package exact

import "math"

// maxAngle is the largest angle that is reduced accurately. Larger ones first
// lose their high bits, which is repeatable but no longer the true function.
const maxAngle = 1 << 48

// sine returns sin(x + quarters·π/2).
func sine(x float64, quarters int64) wide {
	if !finite(x) {
		return wide{hi: math.NaN()}
	}
	x -= float64(math.Trunc(x/maxAngle) * maxAngle)
	n := math.Round(x / halfPi.hi)
	r := wide{hi: x}.sub(product(n, halfPi.hi)).sub(product(n, halfPi.lo)).sub(product(n, halfPiTail))
	quarters += int64(n)
	var s wide
	if square := r.mul(r).neg(); quarters&1 == 0 {
		s = series(inverseFactorial[1:24], 2, square).mul(r)
	} else {
		s = series(inverseFactorial[:24], 2, square)
	}
	if quarters&2 != 0 {
		return s.neg()
	}
	return s
}

// Sin returns the sine of x radians.
func Sin(x float64) float64 { return sine(x, 0).hi }

// Cos returns the cosine of x radians.
func Cos(x float64) float64 { return sine(x, 1).hi }

// Tan returns the tangent of x radians.
func Tan(x float64) float64 { return sine(x, 0).div(sine(x, 1)).hi }

// angle returns the direction of (x, y), for y ≥ 0 and a point off the origin.
func angle(y, x wide) wide {
	switch {
	case x.hi < 0:
		return halfPi.times(2).sub(angle(y, x.neg()))
	case y.hi > x.hi:
		return halfPi.sub(angle(x, y))
	}
	t := y.div(x)
	if t.hi < 1e-30 {
		return t
	}
	for range 2 { // halve the angle, so that the series is short
		t = t.div(one.add(one.add(t.mul(t)).sqrt()))
	}
	return series(inverse[1:], 2, t.mul(t).neg()).mul(t).times(4)
}

// Atan2 returns the direction of the point (x, y).
func Atan2(y, x float64) float64 {
	if x == 0 || y == 0 || !finite(x) || !finite(y) {
		return math.Atan2(y, x) // a constant multiple of π/4, or NaN
	}
	_, k := math.Frexp(max(math.Abs(x), math.Abs(y))) // scale, so that nothing overflows
	return math.Copysign(angle(wide{hi: math.Ldexp(math.Abs(y), 1-k)}, wide{hi: math.Ldexp(x, 1-k)}).hi, y)
}

// Atan returns the angle whose tangent is x.
func Atan(x float64) float64 { return Atan2(x, 1) }

// leg is the other side of a right triangle with side x and hypotenuse 1.
func leg(x float64) wide { return sum(1, x).mul(sum(1, -x)).sqrt() }

// Asin returns the angle whose sine is x.
func Asin(x float64) float64 {
	if math.IsNaN(x) || math.Abs(x) > 1 {
		return math.NaN()
	}
	return math.Copysign(angle(wide{hi: math.Abs(x)}, leg(x)).hi, x)
}

// Acos returns the angle whose cosine is x.
func Acos(x float64) float64 {
	if math.IsNaN(x) || math.Abs(x) > 1 {
		return math.NaN()
	}
	return angle(leg(x), wide{hi: x}).hi
}
