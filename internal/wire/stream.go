package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf8"
)

// Stream reads or writes a sequence of values. One routine describes a message
// for both directions, so the two cannot drift apart. The first error sticks.
//
// Limits are checked when reading: a writer keeps to them by construction.
type Stream struct {
	data    []byte
	reading bool
	err     error
}

var errShort = errors.New("it ends too soon")

// Writer returns a stream that appends to dst.
func Writer(dst []byte) *Stream { return &Stream{data: dst} }

// Reader returns a stream over data. Byte slices read from it share data's memory.
func Reader(data []byte) *Stream { return &Stream{data: data, reading: true} }

// Data returns what has been written, or what is left to read.
func (s *Stream) Data() []byte { return s.data }

// Reading reports whether the stream is a Reader.
func (s *Stream) Reading() bool { return s.reading }

// Err returns the first error.
func (s *Stream) Err() error { return s.err }

// Fail ends the stream with an error.
func (s *Stream) Fail(err error) {
	if s.err == nil {
		s.err, s.data = err, nil
	}
}

// Uint streams an unsigned number as a varint.
func Uint[T ~uint8 | ~uint16 | ~uint32 | ~uint64](s *Stream, v *T) {
	if !s.reading {
		s.data = binary.AppendUvarint(s.data, uint64(*v))
		return
	}
	n, size := binary.Uvarint(s.data)
	switch {
	case size <= 0:
		s.Fail(errShort)
	case uint64(T(n)) != n:
		s.Fail(fmt.Errorf("%d is out of range", n))
	default:
		*v, s.data = T(n), s.data[size:]
	}
}

// Int streams a signed number as a zigzag varint.
func Int[T ~int64](s *Stream, v *T) {
	zigzag := uint64(*v<<1) ^ uint64(*v>>63)
	Uint(s, &zigzag)
	if s.reading {
		*v = T(zigzag>>1) ^ -T(zigzag&1)
	}
}

// Bool streams one byte, 0 or 1.
func (s *Stream) Bool(v *bool) {
	var b uint8
	if *v {
		b = 1
	}
	Uint(s, &b)
	if s.reading {
		*v = b != 0
	}
}

// Bytes streams a length, then up to limit bytes.
func (s *Stream) Bytes(v *[]byte, limit int) {
	n := s.length(len(*v), limit)
	if s.reading {
		*v, s.data = s.data[:n:n], s.data[n:]
	} else {
		s.data = append(s.data, *v...)
	}
}

// Fixed streams exactly len(v) bytes.
func (s *Stream) Fixed(v []byte) {
	switch {
	case !s.reading:
		s.data = append(s.data, v...)
	case len(s.data) < len(v):
		s.Fail(errShort)
	default:
		s.data = s.data[copy(v, s.data):]
	}
}

// String streams a length, then up to limit bytes of UTF-8.
func (s *Stream) String(v *string, limit int) {
	n := s.length(len(*v), limit)
	switch {
	case !s.reading:
		s.data = append(s.data, *v...)
	case !utf8.Valid(s.data[:n]):
		s.Fail(errors.New("its text is not UTF-8"))
	default:
		*v, s.data = string(s.data[:n]), s.data[n:]
	}
}

// Rest streams bytes that run to the end of the message.
func (s *Stream) Rest(v *[]byte) {
	if s.reading {
		*v, s.data = s.data, nil
	} else {
		s.data = append(s.data, *v...)
	}
}

// List streams a count, then up to limit elements, each of at least one byte.
// Reading reuses the slice's memory.
func List[T any](s *Stream, v *[]T, limit int, element func(*T, *Stream)) {
	n := s.length(len(*v), limit)
	if s.reading {
		*v = append((*v)[:0], make([]T, n)...)
	}
	for i := range n {
		element(&(*v)[i], s)
	}
}

// Names streams a list of names.
func Names(s *Stream, v *[]string, limit int) {
	List(s, v, limit, func(name *string, s *Stream) { s.String(name, MaxName) })
}

// length streams a count. One that is read is no more than the bytes left, so
// a short message cannot ask for a large allocation.
func (s *Stream) length(n, limit int) int {
	count := uint32(n)
	Uint(s, &count)
	switch {
	case !s.reading:
	case int64(count) > int64(limit):
		s.Fail(fmt.Errorf("a length of %d is over its limit of %d", count, limit))
	case int(count) > len(s.data):
		s.Fail(errShort)
	}
	if s.err != nil {
		return 0
	}
	return int(count)
}

// Clip returns text as valid UTF-8 of at most limit bytes, for a message that
// quotes something of unknown size.
func Clip(text string, limit int) string {
	clipped := make([]byte, 0, min(len(text), limit))
	for _, r := range text {
		if len(clipped)+utf8.RuneLen(r) > limit {
			break
		}
		clipped = utf8.AppendRune(clipped, r)
	}
	return string(clipped)
}
