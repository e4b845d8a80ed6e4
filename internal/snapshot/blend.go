package snapshot

import "github.com/orrery/orrery/schema"

const (
	// A smooth length that moves more than teleportMetres, plus one for each tick, has teleported.
	teleportMetres = 3
	metre          = 1 << 32
)

// Blend sets dst to the record to, but with its smooth fields only a share of
// the way there from the record of the tick before, unless it has teleported.
// dst must not share memory with from.
func Blend(class *schema.Table, dst, from, to []byte, share float64) {
	copy(dst, to)
	interpolate(class, dst, from, to, share, 1)
}

// interpolate sets the smooth fields of dst between two records that are some ticks apart.
// It leaves them alone if the object has teleported.
func interpolate(class *schema.Table, dst, from, to []byte, share float64, ticks uint32) {
	limit := float64(teleportMetres+ticks) * metre
	for i := range class.Fields {
		if f := &class.Fields[i]; f.Smooth && f.Type == schema.Fixed {
			if moved := float64(f.Get(to)) - float64(f.Get(from)); moved > limit || moved < -limit {
				return
			}
		}
	}
	for i := range class.Fields {
		if f := &class.Fields[i]; f.Smooth {
			start := f.Get(from)
			moved := f.Get(to) - start
			if f.Type == schema.Angle {
				moved = int64(int16(moved))
			}
			f.Set(dst, start+int64(float64(moved)*share))
		}
	}
}
