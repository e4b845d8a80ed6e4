package pack

import (
	"bytes"

	"github.com/orrery/orrery/internal/bitstream"
)

const (
	// A changed value of up to plainBits is sent whole: a difference would save nothing.
	plainBits = 6
	// A wider one starts with sizeBits that count the quarters of its width that follow, less one.
	// Up to three quarters hold a signed difference; all four hold the value itself.
	sizeBits  = 2
	wholeSize = 3
)

// Equal reports whether a and b pack to the same bits.
func (c *Codec) Equal(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	for i := range c.wire {
		if !c.wire[i].Equal(a, b) {
			return false
		}
	}
	return true
}

// Equal reports whether the field packs to the same bits in records a and b.
func (f *Field) Equal(a, b []byte) bool {
	n := 1
	if f.Cap > 0 {
		if bytes.Equal(f.Bytes(a), f.Bytes(b)) {
			return true
		}
		if n = f.Len(a); n != f.Len(b) {
			return false
		}
	}
	for i := range n {
		if x, y := f.Load(a, f.Item(i)), f.Load(b, f.Item(i)); x != y && f.Quantise(x) != f.Quantise(y) {
			return false
		}
	}
	return true
}

// WriteDelta writes how rec differs from base, at one bit for each field that packs the same in both.
// The reader's baseline must be Equal to base; neither need be rounded.
func (c *Codec) WriteDelta(w *bitstream.Writer, rec, base []byte) {
	for i := range c.wire {
		f := &c.wire[i]
		switch {
		case f.Cap == 0:
			f.writeChange(w, f.Load(rec, f.Offset), f.Load(base, f.Offset))
		case f.Equal(rec, base):
			w.WriteBits(0, 1)
		default:
			w.WriteBits(1, 1)
			f.writeItems(w, rec, base, f.Len(base))
		}
	}
}

// ReadDelta reads what WriteDelta wrote. It copies unchanged fields from base, which may be rec itself,
// and leaves rec's local fields alone. After an error r has failed too, and rec must be discarded.
func (c *Codec) ReadDelta(r *bitstream.Reader, rec, base []byte) error {
	for i := range c.wire {
		f := &c.wire[i]
		changed := r.ReadBool()
		switch {
		case f.Cap == 0:
			v := f.Load(base, f.Offset)
			if changed {
				v = f.readChange(r, v)
			}
			f.Store(rec, f.Offset, v)
		case changed:
			f.readItems(r, rec, base, f.Len(base))
		default:
			copy(rec[f.Offset:f.Item(f.Cap)], base[f.Offset:])
		}
		if r.Err() != nil {
			return c.blame(f, r.Err())
		}
	}
	return nil
}

// writeChange writes whether v packs differently from old and, if so, how.
func (f *Field) writeChange(w *bitstream.Writer, v, old int64) {
	var q, was uint64
	if v != old {
		q, was = f.Quantise(v), f.Quantise(old)
	}
	if q == was {
		w.WriteBits(0, 1)
		return
	}
	w.WriteBits(1, 1)
	switch {
	case f.Code == Counter:
		w.WriteVarint(signExtend(q-was, f.bits))
	case f.bits == 1: // there is only one other value
	case f.Code == Handle || f.bits <= plainBits:
		f.write(w, q)
	default:
		// Differences wrap at the field's width, so an angle crosses zero cheaply.
		difference := signExtend(q-was, f.bits)
		for size := range uint64(wholeSize) {
			if n := f.quarters(size); signExtend(uint64(difference), n) == difference {
				w.WriteBits(uint64(difference)<<sizeBits|size, sizeBits+n)
				return
			}
		}
		w.WriteBits(wholeSize, sizeBits)
		w.WriteBits(q, f.bits)
	}
}

// readChange reads what writeChange wrote after its first bit.
func (f *Field) readChange(r *bitstream.Reader, old int64) int64 {
	var difference int64
	switch {
	case f.Code == Counter:
		difference = r.ReadVarint()
	case f.bits == 1:
		difference = 1
	case f.Code == Handle || f.bits <= plainBits:
		return f.read(r)
	default:
		size := r.ReadBits(sizeBits)
		if size == wholeSize {
			return f.read(r)
		}
		n := f.quarters(size)
		difference = signExtend(r.ReadBits(n), n)
	}
	return f.accept(r, (f.Quantise(old)+uint64(difference))&(1<<uint(f.bits)-1))
}

func (f *Field) quarters(size uint64) int { return f.bits * int(size+1) >> 2 }

// signExtend reads the low n bits of v as a two's complement number, for n from 1 to 64.
func signExtend(v uint64, n int) int64 {
	unused := uint(64-n) & 63
	return int64(v<<unused) >> unused
}
