package bitstream

import (
	"bytes"
	"errors"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// spell returns the stream as digits, in the order written.
func spell(w *Writer) string {
	var digits strings.Builder
	data := w.Bytes()[w.start:]
	for i := range w.Len() {
		digits.WriteByte('0' + data[i/8]>>(i%8)&1)
	}
	return digits.String()
}

func TestUvarintCodes(t *testing.T) {
	for v, want := range map[uint64]string{
		0: "1", 1: "01 0", 2: "01 1 0", 3: "01 1 1", 4: "001 00 00", 6: "001 00 01", 300: "0001 010 00110100",
		math.MaxUint64: "0000001 100000" + strings.Repeat("1", 63),
	} {
		var w Writer
		if w.WriteUvarint(v); spell(&w) != strings.ReplaceAll(want, " ", "") {
			t.Errorf("%d is %s, want %s", v, spell(&w), want)
		}
	}
}

// A step is something written, and how to read it back.
type step struct {
	start int
	check func(*Reader) bool
}

func writeSomething(t *rapid.T, w *Writer) func(*Reader) bool {
	v := rapid.Uint64().Draw(t, "v")
	switch rapid.IntRange(0, 4).Draw(t, "kind") {
	case 0:
		n := rapid.IntRange(0, 64).Draw(t, "n")
		w.WriteBits(^v, n)
		return func(r *Reader) bool { return r.ReadBits(n) == ^v<<(64-n)>>(64-n) }
	case 1:
		w.WriteBool(v%2 == 1)
		return func(r *Reader) bool { return r.ReadBool() == (v%2 == 1) }
	case 2:
		w.WriteUvarint(v)
		return func(r *Reader) bool { return r.ReadUvarint() == v }
	case 3:
		signed := rapid.Int64().Draw(t, "signed")
		w.WriteVarint(signed)
		return func(r *Reader) bool { return r.ReadVarint() == signed }
	}
	p := rapid.SliceOf(rapid.Byte()).Draw(t, "p")
	w.WriteBytes(p)
	return func(r *Reader) bool {
		got := make([]byte, len(p))
		r.ReadBytes(got)
		return bytes.Equal(got, p)
	}
}

func TestRoundTripWithTruncation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		prefix := rapid.SliceOf(rapid.Byte()).Draw(t, "prefix")
		var w Writer
		w.Reset(bytes.Clone(prefix))
		var steps []step
		for range rapid.IntRange(0, 80).Draw(t, "steps") {
			start := w.Len()
			steps = append(steps, step{start, writeSomething(t, &w)})
			if rapid.IntRange(0, 7).Draw(t, "undo") == 7 {
				w.Bytes() // looking must not disturb the stream
				keep := rapid.IntRange(0, len(steps)-1).Draw(t, "keep")
				w.Truncate(steps[keep].start)
				steps = steps[:keep]
			}
		}
		data, ok := bytes.CutPrefix(w.Bytes(), prefix)
		if !ok || len(data) != (w.Len()+7)/8 {
			t.Fatalf("%d bits after %x gave %x", w.Len(), prefix, w.Bytes())
		}
		var r Reader
		r.Reset(data)
		for i, s := range steps {
			if len(data)*8-r.Len() != s.start || !s.check(&r) {
				t.Fatalf("step %d reads differently", i)
			}
		}
		if err := r.Finish(); err != nil {
			t.Fatal(err)
		}
	})
}

func TestMalformedStreams(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"empty":         {nil, ErrShort},
		"cut short":     {[]byte{0b00101000}, ErrShort},
		"all zeros":     {make([]byte, 32), ErrOverflow},
		"65 bits":       {append([]byte{0b01000000, 0b1}, make([]byte, 9)...), ErrOverflow},
		"dirty padding": {[]byte{0b10000001}, ErrTrailing},
		"extra byte":    {[]byte{1, 0}, ErrTrailing},
	} {
		var r Reader
		r.Reset(c.data)
		if v, err := r.ReadUvarint(), r.Finish(); v != 0 || !errors.Is(err, c.want) {
			t.Errorf("%s: read %d with %v, want 0 with %v", name, v, err, c.want)
		}
		if r.ReadBool() || r.ReadBits(3) != 0 || !errors.Is(r.Err(), c.want) {
			t.Errorf("%s: the error did not stick", name)
		}
	}
}

// FuzzReader reads as a script says. Each value has one code, so writing them again gives the same bytes.
func FuzzReader(f *testing.F) {
	f.Add([]byte{0x5a, 0x01, 0xff, 0x80, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x33}, []byte{0, 1, 2, 3 + 5*9, 4 + 5*11})
	f.Fuzz(func(t *testing.T, data, script []byte) {
		var r Reader
		var w Writer
		r.Reset(data)
		for _, step := range script {
			switch size := int(step / 5); step % 5 {
			case 0:
				w.WriteBool(r.ReadBool())
			case 1:
				w.WriteUvarint(r.ReadUvarint())
			case 2:
				w.WriteVarint(r.ReadVarint())
			case 3:
				w.WriteBits(r.ReadBits(size+13), size+13)
			case 4:
				part := make([]byte, size)
				r.ReadBytes(part)
				w.WriteBytes(part)
			}
		}
		for r.Len() > 0 {
			w.WriteBool(r.ReadBool())
		}
		if r.Finish() == nil && string(w.Bytes()) != string(data) {
			t.Fatalf("%x was written again as %x", data, w.Bytes())
		}
	})
}
