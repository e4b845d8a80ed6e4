package schema

import (
	"fmt"
	"unsafe"

	"github.com/orrery/orrery/internal/bitstream"
	"github.com/orrery/orrery/internal/pack"
)

// recordAlign is the alignment of a record, and divides its size.
const recordAlign = 8

// A Table describes one kind of record.
type Table struct {
	// Name is as declared. A sensor's tables are called "kind.auth", "kind.sense" and "kind.command",
	// and a call's parameters "class.call".
	Name, Doc string
	// Index is the table's position in its list. A sensor's auth and sense tables have
	// the sensor's index, and parameters have their command's or call's.
	Index  int
	Size   int // of a record in memory, a multiple of 8
	Fields []Field

	// The rest is for classes. What a class inherits comes first in Fields, Datasets
	// and Calls, so an index means the same in a class and in all that extend it.
	Base     *Table    // or nil
	Datasets []Dataset // the first is the default, for fields outside any other
	Calls    []Call

	defaults []byte
	compiled
}

// compiled is embedded under this name so that pack.Of accepts a *Table, yet nothing internal is exported.
type compiled = pack.Compiled

// New returns an 8-aligned record that holds the defaults.
func (t *Table) New() []byte {
	words := make([]uint64, t.Size/recordAlign)
	rec := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), t.Size)
	t.Reset(rec)
	return rec
}

// Reset returns rec to the defaults.
func (t *Table) Reset(rec []byte) { copy(rec[:t.Size], t.defaults) }

// Field returns the field with that name, or nil.
func (t *Table) Field(name string) *Field {
	for i := range t.Fields {
		if t.Fields[i].Name == name {
			return &t.Fields[i]
		}
	}
	return nil
}

// Pack appends rec to dst in its packed form, a whole number of bytes.
// Values are rounded and clamped as by [Field.Round], and local fields are left out.
func (t *Table) Pack(dst, rec []byte) []byte {
	var w bitstream.Writer
	w.Reset(dst)
	pack.Of(t).Write(&w, rec)
	return w.Bytes()
}

// Unpack sets rec, but for its local fields, from what [Table.Pack] gave.
// Any other input is an error, and leaves rec as it was.
func (t *Table) Unpack(rec, packed []byte) error {
	var small [512]byte // spares most records an allocation
	draft := append(small[:0], rec[:t.Size]...)
	var r bitstream.Reader
	r.Reset(packed)
	if err := pack.Of(t).Read(&r, draft); err != nil {
		return err
	}
	if err := r.Finish(); err != nil {
		return fmt.Errorf("%s: %w", t.Name, err)
	}
	copy(rec, draft)
	return nil
}

// View returns rec as the generated struct T, sharing its memory.
// It panics if rec is not T's size or is not aligned for T.
func View[T any](rec []byte) *T {
	var v *T
	if uintptr(len(rec)) != unsafe.Sizeof(*v) {
		panic(fmt.Sprintf("schema: a record of %d bytes is not a %T, which has %d", len(rec), v, unsafe.Sizeof(*v)))
	}
	if len(rec) == 0 {
		return new(T)
	}
	start := unsafe.Pointer(unsafe.SliceData(rec))
	if uintptr(start)%unsafe.Alignof(*v) != 0 {
		panic(fmt.Sprintf("schema: the record is not aligned for a %T; make it with Table.New", v))
	}
	return (*T)(start)
}

// Bytes returns the generated struct v as a record, sharing its memory.
// It panics if no record has T's size.
func Bytes[T any](v *T) []byte {
	if unsafe.Sizeof(*v)%recordAlign != 0 {
		panic(fmt.Sprintf("schema: a %T of %d bytes is not a record", (*T)(nil), unsafe.Sizeof(*v)))
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(v)), unsafe.Sizeof(*v))
}
