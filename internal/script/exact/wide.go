// Package exact has the elementary functions, with the same bits on every
// processor. Go's math package uses assembly on some and lets the compiler fuse
// multiplications on others. This one uses only operations whose rounding IEEE
// 754 fixes, and works in about 100 bits so that results that should be round
// numbers are. It imports only the standard library.
package exact

import "math"

// A wide number is the sum of two floats, the second much the smaller.
//
// Every product in this package is wrapped in float64(), which is how Go
// forbids fusing it with an addition.
type wide struct{ hi, lo float64 }

var (
	one    = wide{hi: 1}
	ln2    = wide{0.6931471805599453, 2.3190468138462996e-17}
	halfPi = wide{1.5707963267948966, 6.123233995736766e-17}
)

// halfPiTail is what halfPi leaves of π/2.
const halfPiTail = -1.4973849048591698e-33

func sum(a, b float64) wide {
	s := a + b
	v := s - a
	return wide{s, (a - (s - v)) + (b - v)}
}

func product(a, b float64) wide {
	p := float64(a * b)
	return wide{p, math.FMA(a, b, -p)}
}

func (a wide) neg() wide { return wide{-a.hi, -a.lo} }

func (a wide) add(b wide) wide {
	s := sum(a.hi, b.hi)
	return sum(s.hi, s.lo+(a.lo+b.lo))
}

func (a wide) sub(b wide) wide { return a.add(b.neg()) }

func (a wide) mul(b wide) wide {
	p := product(a.hi, b.hi)
	return sum(p.hi, p.lo+(float64(a.hi*b.lo)+float64(a.lo*b.hi)))
}

func (a wide) times(x float64) wide { return a.mul(wide{hi: x}) }

func (a wide) div(b wide) wide {
	q := a.hi / b.hi
	return sum(q, a.sub(b.times(q)).hi/b.hi)
}

func (a wide) sqrt() wide {
	r := math.Sqrt(a.hi)
	if r == 0 {
		return wide{}
	}
	return sum(r, a.sub(product(r, r)).hi/(r+r))
}

// Coefficients of the series: 1/n! and 1/n.
var inverseFactorial, inverse = func() (f, r [32]wide) {
	f[0] = one
	for n := 1; n < len(f); n++ {
		r[n] = one.div(wide{hi: float64(n)})
		f[n] = f[n-1].mul(r[n])
	}
	return f, r
}()

// series is c[0] + c[stride]·x + c[2·stride]·x² and so on, to the end of c.
func series(c []wide, stride int, x wide) (total wide) {
	for i := (len(c) - 1) / stride * stride; i >= 0; i -= stride {
		total = total.mul(x).add(c[i])
	}
	return total
}
