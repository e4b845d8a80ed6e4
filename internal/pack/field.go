package pack

import (
	"encoding/binary"
	"math/bits"
)

// LengthSize is the size in memory of the length that starts a list or a text.
const LengthSize = 2

// A Code is a way of putting a number on the wire.
type Code uint8

// The codes.
const (
	Ranged  Code = iota // steps above Min, clamped, in as many bits as Steps needs
	Turning             // steps round a 16-bit circle, in as many bits as Steps needs
	Counter             // a varint, whose changes are small
	Handle              // a varint, whose changes have no pattern
)

// A Field says where one value lies in a record and how it is packed.
// Compile fills in the unexported part.
type Field struct {
	Name     string
	Code     Code
	Min, Max int64  // in memory
	Steps    uint64 // the greatest quantised value
	Offset   int    // of the value, or of the length of a list or text
	Items    int    // the offset of the first item; Offset for a single value
	Width    int    // of a value in memory, in bytes
	Signed   bool   // whether a 4-byte value is signed
	Cap      int    // the most items of a list or text; 0 for a single value
	Text     bool
	Local    bool // never packed

	bits       int    // of a Ranged or Turning value
	lengthBits int    // of a length
	span       uint64 // Max - Min
	exact      bool   // a step is 1<<shift, so nothing need be divided
	shift      uint8
	half       uint64 // of an exact step
}

func (f *Field) prepare() {
	f.bits = bits.Len64(f.Steps)
	f.lengthBits = bits.Len(uint(f.Cap))
	f.span = uint64(f.Max) - uint64(f.Min)
	step := uint64(1)
	switch {
	case f.Code == Turning:
		step = 1 << (16 - f.bits)
	case f.Steps > 0:
		step = f.span / f.Steps
		if step*f.Steps != f.span || step&(step-1) != 0 {
			return
		}
	}
	f.exact, f.shift, f.half = true, uint8(bits.TrailingZeros64(step)), step/2
}

// Load returns the value that starts at offset at.
func (f *Field) Load(rec []byte, at int) int64 {
	switch f.Width {
	case 8:
		return int64(binary.LittleEndian.Uint64(rec[at:]))
	case 4:
		v := binary.LittleEndian.Uint32(rec[at:])
		if f.Signed {
			return int64(int32(v))
		}
		return int64(v)
	case 2:
		return int64(binary.LittleEndian.Uint16(rec[at:]))
	}
	return int64(rec[at])
}

// Store puts v at offset at.
func (f *Field) Store(rec []byte, at int, v int64) {
	switch f.Width {
	case 8:
		binary.LittleEndian.PutUint64(rec[at:], uint64(v))
	case 4:
		binary.LittleEndian.PutUint32(rec[at:], uint32(v))
	case 2:
		binary.LittleEndian.PutUint16(rec[at:], uint16(v))
	default:
		rec[at] = byte(v)
	}
}

// Item returns the offset of item i.
func (f *Field) Item(i int) int { return f.Items + i*f.Width }

// Len returns the length of a list or text, which is never more than Cap.
func (f *Field) Len(rec []byte) int {
	return min(int(binary.LittleEndian.Uint16(rec[f.Offset:])), f.Cap)
}

// SetLen sets the length of a list or text, and zeroes the items past it.
func (f *Field) SetLen(rec []byte, n int) {
	binary.LittleEndian.PutUint16(rec[f.Offset:], uint16(n))
	clear(rec[f.Item(n):f.Item(f.Cap)])
}

// Bytes returns the memory of the items in use.
func (f *Field) Bytes(rec []byte) []byte { return rec[f.Items:f.Item(f.Len(rec))] }

// Quantise returns the number that stands for v on the wire, from 0 to Steps.
func (f *Field) Quantise(v int64) uint64 {
	switch f.Code {
	case Ranged:
		above := uint64(min(max(v, f.Min), f.Max)) - uint64(f.Min)
		if f.exact {
			return (above + f.half) >> (f.shift & 63)
		}
		return scale(above, f.Steps, f.span)
	case Turning:
		return (uint64(v) + f.half) >> (f.shift & 63) & f.Steps
	}
	return uint64(v) & f.Steps
}

// Dequantise returns the value that q stands for. q must not exceed Steps.
func (f *Field) Dequantise(q uint64) int64 {
	switch {
	case f.Code >= Counter:
		return int64(q)
	case f.exact:
		return f.Min + int64(q<<(f.shift&63))
	}
	return f.Min + int64(scale(q, f.span, f.Steps))
}

// scale returns a×b/c to the nearest, halves up, for a no greater than c.
func scale(a, b, c uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	lo, carry := bits.Add64(lo, c/2, 0)
	q, _ := bits.Div64(hi+carry, lo, c)
	return q
}
