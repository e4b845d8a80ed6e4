// Package bitstream writes and reads streams of bits without allocating.
//
// Values go in least significant bit first, and fill each byte from its least
// significant bit. docs/schema.md defines the codes. The package imports only
// the standard library.
package bitstream

import (
	"encoding/binary"
	"math/bits"
)

// A Writer appends bits to a buffer. The zero Writer is ready to use.
type Writer struct {
	buf     []byte // what Reset was given, then whole 64-bit words
	start   int    // the length of what Reset was given
	pending uint64 // the bits after the last whole word
	count   uint   // how many of them there are, under 64
}

// Reset starts a new stream that follows dst's contents, in dst's storage while that lasts.
func (w *Writer) Reset(dst []byte) { *w = Writer{buf: dst, start: len(dst)} }

// Len returns the number of bits written since Reset.
func (w *Writer) Len() int { return (len(w.buf)-w.start)*8 + int(w.count) }

// Bytes returns what Reset was given, followed by the stream, padded with zeros to a whole byte.
// Writing may go on, but changes the result.
func (w *Writer) Bytes() []byte {
	all := w.buf
	for shift := uint(0); shift < w.count; shift += 8 {
		all = append(all, byte(w.pending>>shift))
	}
	w.buf = all[:len(w.buf)] // keep the storage if it grew
	return all
}

// Truncate takes back everything after the first n bits, where n is an earlier result of Len.
func (w *Writer) Truncate(n int) {
	if n < 0 || n > w.Len() {
		panic("bitstream: Truncate outside the stream")
	}
	if word := w.start + n/64*8; word < len(w.buf) {
		w.pending = binary.LittleEndian.Uint64(w.buf[word:])
		w.buf = w.buf[:word]
	}
	w.count = uint(n % 64)
	w.pending &= 1<<w.count - 1
}

// WriteBits writes the low n bits of v, for n from 0 to 64.
func (w *Writer) WriteBits(v uint64, n int) {
	v &= 1<<uint(n) - 1
	w.pending |= v << (w.count & 63)
	w.count += uint(n)
	if w.count >= 64 {
		w.buf = binary.LittleEndian.AppendUint64(w.buf, w.pending)
		w.count -= 64
		w.pending = v >> (uint(n) - w.count)
	}
}

// WriteBool writes one bit.
func (w *Writer) WriteBool(b bool) {
	var bit uint64
	if b {
		bit = 1
	}
	w.WriteBits(bit, 1)
}

// WriteUvarint writes v in a code that favours small values: 1 bit for 0, 3 for 1,
// 4 up to 3, 10 up to 63, 24 up to 65,535 and 76 at most. Each value has one encoding.
func (w *Writer) WriteUvarint(v uint64) {
	// The length of v plus one in Elias's gamma code, then v without its leading one.
	length := bits.Len64(v)
	head := uint64(length + 1)
	zeros := bits.Len64(head) - 1
	w.WriteBits((head<<1|1)<<zeros, 2*zeros+1)
	if length > 1 {
		w.WriteBits(v, length-1)
	}
}

// WriteVarint writes v as WriteUvarint writes its place in 0, -1, 1, -2, 2...
func (w *Writer) WriteVarint(v int64) { w.WriteUvarint(uint64(v<<1 ^ v>>63)) }

// WriteBytes writes 8 bits for each byte of p, with no length and no alignment.
func (w *Writer) WriteBytes(p []byte) {
	for ; len(p) >= 8; p = p[8:] {
		w.WriteBits(binary.LittleEndian.Uint64(p), 64)
	}
	for _, b := range p {
		w.WriteBits(uint64(b), 8)
	}
}
