package exact

import (
	"math"
	"math/rand/v2"
	"testing"
)

type function struct {
	name         string
	ours, theirs func(x, y float64) float64
}

func unary(name string, ours, theirs func(float64) float64) function {
	return function{name, func(x, _ float64) float64 { return ours(x) }, func(x, _ float64) float64 { return theirs(x) }}
}

var functions = []function{
	unary("exp", Exp, math.Exp), unary("log", Log, math.Log), unary("log10", Log10, math.Log10),
	unary("sin", Sin, math.Sin), unary("cos", Cos, math.Cos), unary("tan", Tan, math.Tan),
	unary("asin", Asin, math.Asin), unary("acos", Acos, math.Acos), unary("atan", Atan, math.Atan),
	unary("sinh", Sinh, math.Sinh), unary("cosh", Cosh, math.Cosh), unary("tanh", Tanh, math.Tanh),
	{"pow", Pow, math.Pow}, {"atan2", Atan2, math.Atan2},
}

func samples(each func(x, y float64)) {
	edges := []float64{0, 1, -1, 2, -3, 0.5, 1e-300, 1e6, -1e6, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, x := range edges {
		for _, y := range edges {
			each(x, y)
		}
	}
	random := rand.NewPCG(1, 2)
	draw := func() float64 { return math.Ldexp(float64(int64(random.Uint64())), -56-int(random.Uint64()%16)) }
	for range 2000 {
		each(draw(), draw())
	}
}

func TestCloseToGo(t *testing.T) {
	for _, f := range functions {
		samples(func(x, y float64) {
			got, want := f.ours(x, y), f.theirs(x, y)
			near := finite(want) && math.Abs(got-want) <= 1e-12*math.Abs(want)
			if got != want && !near && (!math.IsNaN(got) || !math.IsNaN(want)) {
				t.Errorf("%s(%v, %v) = %v, want %v", f.name, x, y, got, want)
			}
		})
	}
}

func TestRoundResultsAreExact(t *testing.T) {
	for n, power := 0.0, 1.0; n <= 22; n, power = n+1, power*10 {
		if Pow(10, n) != power || Log10(power) != n || Pow(n*n, 0.5) != n || LogBase(Pow(2, n), 2) != n {
			t.Errorf("%v: %v %v %v", n, Pow(10, n), Log10(power), Pow(n*n, 0.5))
		}
	}
	if Sin(math.Pi/2) != 1 || Acos(-1) != math.Pi || Exp(1) != math.E || math.Abs(Sin(1e300)) > 1 {
		t.Error(Sin(math.Pi/2), Acos(-1), Exp(1), Sin(1e300))
	}
}

func TestSameBitsEverywhere(t *testing.T) {
	var hash uint64
	for _, f := range functions {
		samples(func(x, y float64) {
			if result := f.ours(x, y); !math.IsNaN(result) {
				hash = hash*1099511628211 + math.Float64bits(result)
			}
		})
	}
	if hash != 0x114262666c60f251 {
		t.Errorf("hash %#x", hash)
	}
}
