package schema

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// fixedOne is 1 in Q32.32.
const fixedOne = 1 << 32

// A ratio is a number from the source, exactly and in lowest terms.
// Floats would not do: every platform must compile a schema to the same table.
type ratio struct {
	negative bool
	num, den uint64
}

func (v value) written() string {
	if v.over != nil {
		return v.text + "/" + v.over.text
	}
	return v.text
}

func (v value) ratio() ratio {
	digits, negative := strings.CutPrefix(v.text, "-")
	whole, fraction, pointed := strings.Cut(digits, ".")
	r := ratio{negative: negative, num: v.digits(whole)}
	switch {
	case v.over != nil:
		if r.den = v.over.digits(v.over.text); r.den == 0 || pointed {
			v.fail("a fraction is a whole number over a positive whole number, as in 1/256")
		}
	case pointed:
		v.digits(fraction)
		r.num, r.den = v.digits(whole+fraction), v.digits("1"+strings.Repeat("0", len(fraction)))
	default:
		r.den = 1
	}
	divisor := r.num
	for rest := r.den; rest != 0; {
		divisor, rest = rest, divisor%rest
	}
	r.num, r.den = r.num/divisor, r.den/divisor
	return r
}

// digits reads a part of the number t.
func (t token) digits(part string) uint64 {
	if part == "" || strings.TrimLeftFunc(part, isDigit) != "" {
		t.fail("%s is not a number; write one as 12, -0.5 or 1/256", t)
	}
	n, err := strconv.ParseUint(part, 10, 64)
	if err != nil {
		t.fail("%s has too many digits", t)
	}
	return n
}

// times returns r×unit to the nearest, halves away from zero, and whether an int64 holds it.
func (r ratio) times(unit uint64) (int64, bool) {
	size, ok := mulDiv(r.num, unit, r.den)
	if r.negative {
		return int64(-size), ok && size <= -math.MinInt64
	}
	return int64(size), ok && size <= math.MaxInt64
}

// mulDiv returns a×b/c to the nearest, and whether a uint64 holds it.
func mulDiv(a, b, c uint64) (uint64, bool) {
	hi, lo := bits.Mul64(a, b)
	lo, carry := bits.Add64(lo, c/2, 0)
	if hi+carry >= c {
		return 0, false
	}
	q, _ := bits.Div64(hi+carry, lo, c)
	return q, true
}

func (v value) integer() int64 {
	r := v.ratio()
	n, ok := r.times(1)
	if r.den != 1 {
		v.fail("%s is not a whole number", v.written())
	}
	if !ok {
		v.fail("%s does not fit in 64 bits", v.written())
	}
	return n
}

// between returns a whole number from 1 to most.
func (v value) between(most int, what string) int {
	n := v.integer()
	if n < 1 || n > int64(most) {
		v.fail("%s must be from 1 to %d, not %d", what, most, n)
	}
	return int(n)
}

func (v value) fixed() int64 {
	n, ok := v.ratio().times(fixedOne)
	if !ok {
		v.fail("%s is beyond fixed point, which runs from -2147483648 to under 2147483648", v.written())
	}
	return n
}

// stepsIn returns how many steps of v make span, which is in Q32.32.
func (v value) stepsIn(span uint64) uint64 {
	step := v.ratio()
	if step.negative || step.num == 0 {
		v.fail("the step must be greater than zero")
	}
	if step.num >= fixedOne || step.den > fixedOne {
		v.fail("the step %s is finer than fixed point, which counts in 1/%d", v.written(), uint64(fixedOne))
	}
	steps, _ := mulDiv(span, step.den, step.num*fixedOne)
	// Rounding the two ends of the range may have moved span by one.
	covered, ok := mulDiv(steps, step.num*fixedOne, step.den)
	if !ok || max(covered, span)-min(covered, span) > 1 || steps == 0 && span != 0 {
		v.fail("the range is not a whole number of steps of %s", v.written())
	}
	return steps
}
