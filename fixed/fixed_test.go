package fixed_test

import (
	"math"
	"math/big"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/orrery/orrery/fixed"
)

// nums draws from the whole range, with every magnitude as likely as any other.
var nums = rapid.Custom(func(t *rapid.T) fixed.Num {
	return fixed.Num(rapid.Int64().Draw(t, "bits") >> rapid.IntRange(0, 63).Draw(t, "shift"))
})

var edges = []fixed.Num{0, 1, -1, fixed.Half, fixed.One, -fixed.One, 1 << 47, 1 << 48, 1 << 62, fixed.Max, fixed.Min, math.MinInt64}

func exact(a fixed.Num) *big.Int { return big.NewInt(int64(a)) }

func product(a, b fixed.Num) *big.Int { return new(big.Int).Mul(exact(a), exact(b)) }

func saturate(n *big.Int) fixed.Num {
	if n.CmpAbs(exact(fixed.Max)) > 0 {
		return fixed.Max * fixed.Num(n.Sign())
	}
	return fixed.Num(n.Int64())
}

func agreesWithBig(t rapid.TB, a, b fixed.Num) {
	check := func(name string, got fixed.Num, want *big.Int) {
		if got != saturate(want) {
			t.Fatalf("%s of %d and %d = %d, want %d", name, int64(a), int64(b), int64(got), want)
		}
	}
	n := new(big.Int)
	check("Mul", a.Mul(b), n.Quo(product(a, b), exact(fixed.One)))
	if b != 0 {
		check("Div", a.Div(b), n.Quo(product(a, fixed.One), exact(b)))
	}
	check("Abs", a.Abs(), n.Abs(exact(a)))
	check("Sqrt", a.Sqrt(), n.Sqrt(product(max(a, 0), fixed.One)))
	check("Vec2.Len", fixed.Vec2{X: a, Y: b}.Len(), n.Sqrt(n.Add(product(a, a), product(b, b))))
	check("Vec3.Len", fixed.Vec3{X: a, Y: b, Z: b}.Len(), n.Sqrt(n.Add(product(a, a), n.Lsh(product(b, b), 1))))
}

func TestArithmeticAgreesWithBig(t *testing.T) {
	for _, a := range edges {
		for _, b := range edges {
			agreesWithBig(t, a, b)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			agreesWithBig(t, nums.Draw(t, "a"), nums.Draw(t, "b"))
		}
	})
}

func TestEndsOfTheRange(t *testing.T) {
	for name, c := range map[string][2]fixed.Num{
		"1/0":      {fixed.One.Div(0), fixed.Max},
		"-1/0":     {fixed.Ratio(-1, 0), fixed.Min},
		"0/0":      {fixed.Ratio(0, 0), 0},
		"NaN":      {fixed.FromFloat(math.NaN()), 0},
		"+Inf":     {fixed.FromFloat(math.Inf(1)), fixed.Max},
		"-1e10":    {fixed.FromFloat(-1e10), fixed.Min},
		"huge Int": {fixed.Int(math.MaxInt), fixed.Max},
		"tiny Int": {fixed.Int(math.MinInt), fixed.Min},
		"floor":    {fixed.Int(fixed.Num(-1).Floor()), -fixed.One},
		"no unit":  {fixed.Vec2{}.Unit().Len(), 0},
	} {
		if c[0] != c[1] {
			t.Errorf("%s gives %v, want %v", name, c[0], c[1])
		}
	}
}

func TestStringReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := nums.Draw(t, "a") % fixed.Int(2_000_000)
		if f, err := strconv.ParseFloat(a.String(), 64); err != nil || fixed.FromFloat(f) != a {
			t.Fatalf("%d prints as %s", int64(a), a)
		}
	})
}

func TestEverySine(t *testing.T) {
	for i := range 1 << 16 {
		sin, cos := math.Sincos(float64(i) * math.Pi / (1 << 15))
		v := fixed.Angle(i).Vec()
		if math.Abs(v.Y.Float()-sin) > 0x1p-32 || math.Abs(v.X.Float()-cos) > 0x1p-32 {
			t.Fatalf("angle %d gives %v, want (%v, %v)", i, v, cos, sin)
		}
		if v.Angle() != fixed.Angle(i) {
			t.Fatalf("angle %d comes back as %d", i, v.Angle())
		}
	}
	if v := fixed.QuarterTurn.Vec(); v != (fixed.Vec2{Y: fixed.One}) {
		t.Errorf("a quarter turn gives %v", v)
	}
}

func TestAtan2(t *testing.T) {
	r := fixed.Rand(1)
	for range 100_000 {
		x, y := fixed.Num(r.Uint64())>>r.IntN(64), fixed.Num(r.Uint64())>>r.IntN(64)
		want := math.Atan2(y.Float(), x.Float()) * (1 << 15) / math.Pi
		if got := fixed.Atan2(y, x); math.Abs(math.Remainder(float64(got)-want, 1<<16)) > 0.51 {
			t.Fatalf("Atan2(%v, %v) = %d, want %v", y, x, got, want)
		}
	}
}

func TestRand(t *testing.T) {
	r := fixed.Rand(0)
	if got := [2]uint64{r.Uint64(), r.Uint64()}; got != [2]uint64{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4} {
		t.Errorf("the sequence has changed: %x", got)
	}
	var seen [6]int
	for range 60_000 {
		seen[r.IntN(6)]++
	}
	for face, n := range seen {
		if n < 9_600 || n > 10_400 {
			t.Errorf("%d came up %d times in 60,000", face, n)
		}
	}
	if r.IntN(-1) != 0 || r.Between(fixed.One, 0) != fixed.One {
		t.Error("an empty range must give its lower end")
	}
}
