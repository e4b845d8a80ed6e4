package feed

import (
	"math/bits"
	"slices"

	"github.com/orrery/orrery/internal/bitstream"
	"github.com/orrery/orrery/internal/pack"
)

// context is what a packet has shown so far about one field of a class. Like
// objects change alike, so each is coded in the light of those before it.
// Nothing carries over between packets, since any may be lost.
type context struct {
	changed bool  // in the class's last delta
	active  bool  // in any delta
	coded   bool  // whether there has been a residual
	level   int32 // the running mean length of residuals, in sixteenths of a bit
}

// The ways in which a delta says which fields have changed.
type maskForm uint8

const (
	sameMask   maskForm = iota // as in the class's last delta
	activeMask                 // a bit for each active field
	fullMask                   // a bit for each field
)

// firstScale is the scale of the code for a field's first residual in a packet.
const firstScale = 2

// baseline predicts a state from two acknowledged ones, along the line through them.
type baseline struct {
	base, older state
	reach       int64 // how far beyond base, in 256ths of the way from older to base
}

// newBaseline uses two states of h, which may be the same one, to predict a tick.
func newBaseline(h *history, base, older int, tick uint32) baseline {
	b := baseline{base: h.state(base), older: h.state(older)}
	from := h.stamp(base).tick
	if span := from - h.stamp(older).tick; span != 0 {
		b.reach = int64((tick - from) << 8 / span)
	}
	return b
}

func (b *baseline) predict(i, width int) uint64 {
	return b.base[i] + uint64((wrap(b.base[i]-b.older[i], width)*b.reach+128)>>8)
}

// wrap reads the low bits of v as a signed number, so that an angle crosses zero cheaply.
func wrap(v uint64, width int) int64 {
	unused := uint(64-width) & 63
	return int64(v<<unused) >> unused
}

// enter readies the contexts for use in a packet.
func (c *class) enter(packet uint64) {
	if c.packet != packet {
		c.packet = packet
		clear(c.contexts)
	}
}

// compare marks the fields in which s differs from base, and returns the shortest way to say so.
func (c *class) compare(s, base state) maskForm {
	form := sameMask
	for i := range c.contexts {
		changed := s[i] != base[i]
		if i == len(c.scalars) {
			changed = !slices.Equal(s[i:], base[i:])
		}
		if x := &c.contexts[i]; changed != x.changed {
			x.changed, form = changed, max(form, activeMask)
			if !x.active {
				form = fullMask
			}
		}
	}
	return form
}

func (c *class) writeMask(w *bitstream.Writer, form maskForm) {
	if w.WriteBool(form == sameMask); form == sameMask {
		return
	}
	w.WriteBool(form == fullMask)
	for i := range c.contexts {
		if x := &c.contexts[i]; x.active || form == fullMask {
			w.WriteBool(x.changed)
			x.active = x.active || x.changed
		}
	}
}

func (c *class) readMask(r *bitstream.Reader) {
	if r.ReadBool() {
		return
	}
	full := r.ReadBool()
	for i := range c.contexts {
		if x := &c.contexts[i]; x.active || full {
			x.changed = r.ReadBool()
			x.active = x.active || x.changed
		}
	}
}

// writeChanges writes the fields that are marked as changed.
func (c *class) writeChanges(w *bitstream.Writer, s state, b *baseline) {
	for i := range c.scalars {
		switch f, x := &c.scalars[i], &c.contexts[i]; {
		case !x.changed:
		case f.predicted:
			x.writeResidual(w, wrap(s[i]-b.predict(i, f.width), f.width))
		case f.width > 1:
			f.write(w, s[i])
		}
	}
	if c.lists != nil && c.contexts[len(c.scalars)].changed {
		c.lists.WriteDelta(w, c.tail(s), c.tail(b.base))
	}
}

func (c *class) readChanges(r *bitstream.Reader, s state, b *baseline) {
	copy(s, b.base)
	for i := range c.scalars {
		f, x := &c.scalars[i], &c.contexts[i]
		switch {
		case !x.changed:
			continue
		case f.predicted:
			s[i] = (b.predict(i, f.width) + uint64(x.readResidual(r))) & (1<<f.width - 1)
		case f.width > 1:
			s[i] = f.read(r)
		default:
			s[i] ^= 1
		}
		if s[i] > f.most {
			r.Fail(pack.ErrRange)
		}
	}
	if c.lists != nil && c.contexts[len(c.scalars)].changed {
		_ = c.lists.ReadDelta(r, c.tail(s), c.tail(b.base)) // r fails too
	}
}

func (c *class) writeWhole(w *bitstream.Writer, s state) {
	for i := range c.scalars {
		c.scalars[i].write(w, s[i])
	}
	if c.lists != nil {
		c.lists.Write(w, c.tail(s))
	}
}

func (c *class) readWhole(r *bitstream.Reader, s state) {
	clear(s)
	for i := range c.scalars {
		if s[i] = c.scalars[i].read(r); s[i] > c.scalars[i].most {
			r.Fail(pack.ErrRange)
		}
	}
	if c.lists != nil {
		_ = c.lists.Read(r, c.tail(s)) // r fails too
	}
}

func (f *scalar) write(w *bitstream.Writer, q uint64) {
	if f.varint {
		w.WriteUvarint(q)
	} else {
		w.WriteBits(q, f.width)
	}
}

func (f *scalar) read(r *bitstream.Reader) uint64 {
	if f.varint {
		return r.ReadUvarint()
	}
	return r.ReadBits(f.width)
}

// scale returns how many bits the next residual is expected to need.
func (x *context) scale() int {
	if !x.coded {
		return firstScale
	}
	return min(int(x.level+4)>>4, 63)
}

func (x *context) learn(folded uint64) {
	length := int32(bits.Len64(folded)) << 4
	if !x.coded {
		x.coded, x.level = true, length
	}
	x.level += (length - x.level) >> 2
}

// writeResidual writes in unary how many bits v needs beyond the scale, then those that are not implied.
func (x *context) writeResidual(w *bitstream.Writer, v int64) {
	folded, scale := uint64(v<<1^v>>63), x.scale()
	extra := bits.Len64(folded >> scale)
	rest := scale + max(extra-1, 0)
	if extra+1+rest <= 64 {
		w.WriteBits((folded<<1|1)<<extra, extra+1+rest)
	} else {
		w.WriteBits(0, extra)
		w.WriteBits(folded<<1|1, 1+rest)
	}
	x.learn(folded)
}

func (x *context) readResidual(r *bitstream.Reader) int64 {
	scale, extra := x.scale(), 0
	for !r.ReadBool() {
		if extra++; scale+extra > 64 {
			r.Fail(bitstream.ErrOverflow)
			return 0
		}
	}
	rest := scale + max(extra-1, 0)
	folded := r.ReadBits(rest) | uint64(min(extra, 1))<<rest
	x.learn(folded)
	return int64(folded>>1) ^ -int64(folded&1)
}
