// Package pack puts records into bit streams, whole or as changes from a baseline.
//
// It is the engine under schema.Table's Pack and Unpack. Code in this module that
// wants many records in one stream, or deltas, asks for a table's codec:
//
//	codec := pack.Of(table)
//	codec.WriteDelta(&w, rec, baseline)
//
// Nothing here allocates, except to report malformed input. docs/schema.md defines
// the bits. The package imports only bitstream, since schema imports it.
package pack

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/orrery/orrery/internal/bitstream"
)

// The ways in which well-formed bits can fail to be a record.
var (
	ErrRange  = errors.New("the value is out of range")
	ErrLength = errors.New("the length is over the limit")
	ErrUTF8   = errors.New("the text is not UTF-8")
)

// A Codec packs the records of one table. It is safe for concurrent use.
type Codec struct {
	// Fields matches the table's fields, index for index.
	Fields []Field

	name string
	wire []Field // those that are not local
}

// Compiled carries a Codec. schema.Table embeds one, which lets Of reach the
// codec although schema exports nothing about it.
type Compiled struct{ c *Codec }

func (c Compiled) codec() *Codec { return c.c }

// Of returns the codec of a *schema.Table, or of a *schema.Dataset, which reads
// and writes only its own fields of the class's records.
func Of(table interface{ codec() *Codec }) *Codec { return table.codec() }

// Compile prepares a codec, which keeps fields. Errors will call the table name.
func Compile(name string, fields []Field) Compiled {
	c := &Codec{Fields: fields, name: name, wire: make([]Field, 0, len(fields))}
	for i := range fields {
		fields[i].prepare()
		if !fields[i].Local {
			c.wire = append(c.wire, fields[i])
		}
	}
	return Compiled{c}
}

// Subset returns a codec for some of the fields, by index, of the same records.
// Its Fields are still the whole table's.
func (c *Codec) Subset(indexes []int) Compiled {
	subset := &Codec{Fields: c.Fields, name: c.name, wire: make([]Field, 0, len(indexes))}
	for _, i := range indexes {
		if !c.Fields[i].Local {
			subset.wire = append(subset.wire, c.Fields[i])
		}
	}
	return Compiled{subset}
}

// Write writes all of rec but its local fields.
func (c *Codec) Write(w *bitstream.Writer, rec []byte) {
	for i := range c.wire {
		f := &c.wire[i]
		if f.Cap == 0 {
			f.write(w, f.Quantise(f.Load(rec, f.Offset)))
		} else {
			f.writeItems(w, rec, nil, 0)
		}
	}
}

// Read reads what Write wrote, leaving rec's local fields alone.
// After an error r has failed too, and rec must be discarded.
func (c *Codec) Read(r *bitstream.Reader, rec []byte) error {
	for i := range c.wire {
		f := &c.wire[i]
		if f.Cap == 0 {
			f.Store(rec, f.Offset, f.read(r))
		} else {
			f.readItems(r, rec, nil, 0)
		}
		if r.Err() != nil {
			return c.blame(f, r.Err())
		}
	}
	return nil
}

// Round changes rec to what a reader would see.
func (c *Codec) Round(rec []byte) {
	for i := range c.wire {
		f, n := &c.wire[i], 1
		if f.Cap > 0 {
			n = f.Len(rec)
			f.SetLen(rec, n)
		}
		for j := range n {
			f.Store(rec, f.Item(j), f.Dequantise(f.Quantise(f.Load(rec, f.Item(j)))))
		}
	}
}

func (c *Codec) blame(f *Field, err error) error {
	return fmt.Errorf("%s.%s: %w", c.name, f.Name, err)
}

func (f *Field) write(w *bitstream.Writer, q uint64) {
	if f.Code >= Counter {
		w.WriteUvarint(q)
	} else {
		w.WriteBits(q, f.bits)
	}
}

func (f *Field) read(r *bitstream.Reader) int64 {
	if f.Code >= Counter {
		return f.accept(r, r.ReadUvarint())
	}
	return f.accept(r, r.ReadBits(f.bits))
}

// accept dequantises a number that came from r, or fails r.
func (f *Field) accept(r *bitstream.Reader, q uint64) int64 {
	if q > f.Steps {
		r.Fail(ErrRange)
		q = 0
	}
	return f.Dequantise(q)
}

// writeItems writes a list or text. The first known items of a list go as changes from base.
func (f *Field) writeItems(w *bitstream.Writer, rec, base []byte, known int) {
	n := f.Len(rec)
	w.WriteBits(uint64(n), f.lengthBits)
	if f.Text {
		w.WriteBytes(f.Bytes(rec))
		return
	}
	for i := range n {
		if v := f.Load(rec, f.Item(i)); i < known {
			f.writeChange(w, v, f.Load(base, f.Item(i)))
		} else {
			f.write(w, f.Quantise(v))
		}
	}
}

func (f *Field) readItems(r *bitstream.Reader, rec, base []byte, known int) {
	n := int(r.ReadBits(f.lengthBits))
	if n > f.Cap {
		r.Fail(ErrLength)
		return
	}
	f.SetLen(rec, n)
	if f.Text {
		text := f.Bytes(rec)
		if r.ReadBytes(text); !utf8.Valid(text) {
			r.Fail(ErrUTF8)
		}
		return
	}
	for i := range n {
		at := f.Item(i)
		if i >= known {
			f.Store(rec, at, f.read(r))
			continue
		}
		v := f.Load(base, at)
		if r.ReadBool() {
			v = f.readChange(r, v)
		}
		f.Store(rec, at, v)
	}
}
