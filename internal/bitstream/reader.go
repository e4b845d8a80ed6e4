package bitstream

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// The ways in which a stream can be malformed.
var (
	ErrShort    = errors.New("the data ends too soon")
	ErrOverflow = errors.New("a number is longer than 64 bits")
	ErrTrailing = errors.New("data is left over at the end")
)

// maxVarintZeros is how many zeros start the code of a 64-bit number.
const maxVarintZeros = 6

// A Reader takes bits from a buffer. Its first error sticks and later reads
// return zero, so a caller may read a whole message and check once.
type Reader struct {
	buf []byte
	pos int // in bits
	err error
}

// Reset starts reading src.
func (r *Reader) Reset(src []byte) { *r = Reader{buf: src} }

// Len returns the number of bits not yet read.
func (r *Reader) Len() int { return len(r.buf)*8 - r.pos }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Fail stops the reader with err, unless it has failed already.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.pos = len(r.buf) * 8
}

// Finish returns the first error, or ErrTrailing if anything is left but the zeros that pad the last byte.
func (r *Reader) Finish() error {
	if left := r.Len(); left >= 8 || r.ReadBits(left) != 0 {
		r.Fail(ErrTrailing)
	}
	return r.err
}

// peek returns at least the next 57 bits, reading zeros past the end.
func (r *Reader) peek() uint64 {
	rest := r.buf[r.pos>>3:]
	if len(rest) >= 8 {
		return binary.LittleEndian.Uint64(rest) >> (r.pos & 7)
	}
	var word uint64
	for i, b := range rest {
		word |= uint64(b) << (8 * i & 63)
	}
	return word >> (r.pos & 7)
}

// ReadBits reads n bits, for n from 0 to 64.
func (r *Reader) ReadBits(n int) uint64 {
	if n > r.Len() {
		r.Fail(ErrShort)
		return 0
	}
	v := r.peek()
	if have := 64 - r.pos&7; n > have {
		v |= uint64(r.buf[r.pos>>3+8]) << have
	}
	r.pos += n
	return v & (1<<uint(n) - 1)
}

// ReadBool reads one bit.
func (r *Reader) ReadBool() bool {
	at := r.pos >> 3
	if at >= len(r.buf) {
		r.Fail(ErrShort)
		return false
	}
	bit := r.buf[at] >> (r.pos & 7) & 1
	r.pos++
	return bit != 0
}

// ReadUvarint reads what Writer.WriteUvarint wrote.
func (r *Reader) ReadUvarint() uint64 {
	zeros := min(bits.TrailingZeros64(r.peek()), maxVarintZeros+1)
	head := r.ReadBits(2*zeros+1)>>(zeros+1) | 1<<zeros
	length := int(head) - 1
	if length > 64 {
		r.Fail(ErrOverflow)
	}
	if length == 0 || r.err != nil {
		return 0
	}
	v := r.ReadBits(length-1) | 1<<(length-1)
	if r.err != nil {
		return 0
	}
	return v
}

// ReadVarint reads what Writer.WriteVarint wrote.
func (r *Reader) ReadVarint() int64 {
	v := r.ReadUvarint()
	return int64(v>>1) ^ -int64(v&1)
}

// ReadBytes fills p.
func (r *Reader) ReadBytes(p []byte) {
	for ; len(p) >= 8; p = p[8:] {
		binary.LittleEndian.PutUint64(p, r.ReadBits(64))
	}
	for i := range p {
		p[i] = byte(r.ReadBits(8))
	}
}
