package exact

import "math"

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// exp returns m and k such that e^x is m·2^k.
func exp(x wide) (m wide, k int) {
	n := math.Round(x.hi / ln2.hi)
	return series(inverseFactorial[:18], 1, x.sub(ln2.times(n))), int(n)
}

func roundedExp(x wide) float64 {
	switch {
	case x.hi > 800:
		return math.Inf(1)
	case x.hi < -800:
		return 0
	}
	m, k := exp(x)
	return math.Ldexp(m.hi, k)
}

// log takes a finite, positive x. It sums 2·atanh((m-1)/(m+1)).
func log(x float64) wide {
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = m+m, k-1
	}
	z := sum(m, -1).div(sum(m, 1))
	return series(inverse[1:], 2, z.mul(z)).mul(z).times(2).add(ln2.times(float64(k)))
}

// Exp returns e to the power x.
func Exp(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	return roundedExp(wide{hi: x})
}

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	if x <= 0 || !finite(x) {
		return math.Log(x) // an infinity or NaN
	}
	return log(x).hi
}

// LogBase returns the logarithm of x to the given base.
func LogBase(x, base float64) float64 {
	if x <= 0 || !finite(x) || base <= 0 || base == 1 || !finite(base) {
		return Log(x) / Log(base)
	}
	return log(x).div(log(base)).hi
}

// Log10 returns the decimal logarithm of x.
func Log10(x float64) float64 { return LogBase(x, 10) }

// Pow returns x to the power y.
func Pow(x, y float64) float64 {
	switch {
	case y == 2:
		return float64(x * x)
	case x == 0 || x == 1 || y == 0 || !finite(x) || !finite(y):
		return math.Pow(x, y) // 0, 1, an infinity or NaN
	case x > 0:
		l := log(x)
		if rough := float64(l.hi * y); math.Abs(rough) > 800 {
			return roundedExp(wide{hi: rough})
		}
		return roundedExp(l.times(y))
	case y != math.Floor(y):
		return math.NaN()
	case y/2 != math.Floor(y/2):
		return -Pow(-x, y)
	}
	return Pow(-x, y)
}

// hyperbolic returns sinh|x| and cosh x, each divided by 2^k.
func hyperbolic(x float64) (sinh, cosh wide, k int) {
	a := wide{hi: min(math.Abs(x), 800)}
	if a.hi < 0.25 {
		square := a.mul(a)
		return series(inverseFactorial[1:18], 2, square).mul(a), series(inverseFactorial[:18], 2, square), 0
	}
	m, k := exp(a)
	small := one.div(m).times(math.Ldexp(1, -2*k))
	return m.sub(small), m.add(small), k - 1
}

// Sinh returns the hyperbolic sine of x.
func Sinh(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	s, _, k := hyperbolic(x)
	return math.Copysign(math.Ldexp(s.hi, k), x)
}

// Cosh returns the hyperbolic cosine of x.
func Cosh(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	_, c, k := hyperbolic(x)
	return math.Ldexp(c.hi, k)
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	s, c, _ := hyperbolic(x)
	return math.Copysign(s.div(c).hi, x)
}
