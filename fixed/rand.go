package fixed

import "math/bits"

// Rand is a seeded generator (SplitMix64), small enough to keep in a frame.
// Any value is a good seed, as in Rand(seed). The sequence for a seed will
// never change. It is easy to predict, so keep no secret with it.
type Rand uint64

// Uint64 returns 64 random bits.
func (r *Rand) Uint64() uint64 {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// IntN returns a whole number from 0 up to but not including n, or zero if n is not positive.
func (r *Rand) IntN(n int) int { return int(r.Between(0, Num(n))) }

// Between returns a number from lo up to but not including hi, or lo if there is none.
func (r *Rand) Between(lo, hi Num) Num {
	offset, _ := bits.Mul64(r.Uint64(), uint64(max(hi, lo)-lo))
	return lo + Num(offset)
}

// Angle returns any direction.
func (r *Rand) Angle() Angle { return Angle(r.Uint64() >> 48) }
