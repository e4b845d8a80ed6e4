package codec

import (
	"bytes"
	"encoding"
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"slices"

	"github.com/zeebo/xxh3"
)

// plan writes and reads the values of one type.
type plan struct {
	sized bool // a length comes first; or else the value is a varint
	put   func(*writer, reflect.Value)
	get   func(*reader, reflect.Value)
}

func (r *Registry) compile(t reflect.Type) (p *plan, err error) {
	if p := r.plans[t]; p != nil {
		return p, nil
	}
	p = &plan{sized: true}
	r.plans[t] = p // before its parts, which may be of the same type
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Bool, zero.CanInt(), zero.CanUint(), zero.CanFloat():
		*p = numberPlan(zero)
	case t.Kind() == reflect.String:
		p.put = func(w *writer, v reflect.Value) { w.data = append(w.data, v.String()...) }
		p.get = func(r *reader, v reflect.Value) { v.SetString(string(r.rest())) }
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		p.put = func(w *writer, v reflect.Value) { w.data = append(w.data, v.Bytes()...) }
		p.get = func(r *reader, v reflect.Value) { v.SetBytes(bytes.Clone(r.rest())) }
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		err = r.planList(p, t)
	case t.Kind() == reflect.Map:
		err = r.planMap(p, t)
	case t.Kind() == reflect.Pointer:
		err = r.planPointer(p, t)
	case t.Kind() == reflect.Interface:
		r.planInterface(p, t)
	case t.Kind() == reflect.Struct:
		err = r.planStruct(p, t)
	default:
		err = fmt.Errorf("a %s cannot leave its node", t.Kind())
	}
	return p, err
}

func numberPlan(zero reflect.Value) (p plan) {
	switch {
	case zero.CanInt():
		p.put = func(w *writer, v reflect.Value) { w.number(uint64(v.Int()<<1 ^ v.Int()>>63)) }
		p.get = func(r *reader, v reflect.Value) {
			n := r.number()
			v.SetInt(int64(n>>1) ^ -int64(n&1))
		}
	case zero.CanUint():
		p.put = func(w *writer, v reflect.Value) { w.number(v.Uint()) }
		p.get = func(r *reader, v reflect.Value) { v.SetUint(r.number()) }
	case zero.CanFloat(): // reversed, since a round number ends in zeros
		p.put = func(w *writer, v reflect.Value) { w.number(bits.ReverseBytes64(math.Float64bits(v.Float()))) }
		p.get = func(r *reader, v reflect.Value) { v.SetFloat(math.Float64frombits(bits.ReverseBytes64(r.number()))) }
	default:
		p.put = func(w *writer, v reflect.Value) {
			if w.number(0); v.Bool() {
				w.data[len(w.data)-1] = 1
			}
		}
		p.get = func(r *reader, v reflect.Value) { v.SetBool(r.number() != 0) }
	}
	return p
}

func (r *Registry) planList(p *plan, t reflect.Type) error {
	element, err := r.compile(t.Elem())
	p.put = func(w *writer, v reflect.Value) {
		w.number(uint64(v.Len()))
		for i := range v.Len() {
			w.value(element, v.Index(i))
		}
	}
	p.get = func(r *reader, v reflect.Value) {
		count := r.number()
		if count > uint64(len(r.data)) { // each takes a byte at least
			r.fail(ErrMalformed)
			return
		}
		if t.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(t, int(count), int(count)))
		}
		for i := range min(int(count), v.Len()) {
			r.value(element, v.Index(i))
		}
	}
	return err
}

func (r *Registry) planMap(p *plan, t reflect.Type) error {
	key, err := r.compile(t.Key())
	if err != nil {
		return err
	}
	element, err := r.compile(t.Elem())
	p.put = func(w *writer, v reflect.Value) {
		// Sorted, so that a simulation stores the same bytes in every run.
		before, entries := w.data, make([][]byte, 0, v.Len())
		for k, e := range v.Seq2() {
			w.data = nil
			w.value(key, k)
			w.value(element, e)
			entries = append(entries, w.data)
		}
		slices.SortFunc(entries, bytes.Compare)
		w.data = append(before, bytes.Join(entries, nil)...) //nolint:gocritic // It is w.data, put back.
	}
	p.get = func(r *reader, v reflect.Value) {
		v.Set(reflect.MakeMap(t))
		for len(r.data) > 0 {
			k, e := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			if r.value(key, k); !k.Comparable() {
				r.fail(ErrMalformed)
				return
			}
			r.value(element, e)
			v.SetMapIndex(k, e)
		}
	}
	return err
}

func (r *Registry) planPointer(p *plan, t reflect.Type) error {
	element, err := r.compile(t.Elem())
	p.put = func(w *writer, v reflect.Value) {
		if !v.IsNil() {
			w.value(element, v.Elem())
		}
	}
	p.get = func(r *reader, v reflect.Value) {
		if len(r.data) > 0 {
			v.Set(reflect.New(t.Elem()))
			r.value(element, v.Elem())
		}
	}
	return err
}

func (r *Registry) planInterface(p *plan, t reflect.Type) {
	p.put = func(w *writer, v reflect.Value) {
		if !v.IsNil() {
			r.putTagged(w, v.Elem())
		}
	}
	p.get = func(in *reader, v reflect.Value) {
		if len(in.data) == 0 {
			return
		}
		if held := r.getTagged(in); in.err == nil && held.Type().Implements(t) {
			v.Set(held)
		} else {
			in.fail(ErrMalformed)
		}
	}
}

// field is a struct's field. Its key is 23 bits of its name's hash, and a bit
// that says whether it is sized, by which a reader skips one that it does not know.
type field struct {
	key  [3]byte
	plan *plan
}

func (r *Registry) planStruct(p *plan, t reflect.Type) error {
	fields := make([]field, t.NumField())
	for i := range fields {
		f := t.Field(i)
		if !f.IsExported() && (!f.Anonymous || f.Type.Kind() != reflect.Struct) {
			return planMarshaler(p, t, f.Name)
		}
		part, err := r.compile(f.Type)
		if err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
		hash := xxh3.HashString(f.Name)
		key := [3]byte{byte(hash) &^ 1, byte(hash >> 8), byte(hash >> 16)}
		if part.sized {
			key[0] |= 1
		}
		if j := find(fields[:i], key, 0); j >= 0 {
			return fmt.Errorf("fields %s and %s cannot be told apart: rename one", t.Field(j).Name, f.Name)
		}
		fields[i] = field{key, part}
	}
	p.put = func(w *writer, v reflect.Value) {
		for i, f := range fields {
			if part := v.Field(i); !part.IsZero() {
				w.data = append(w.data, f.key[:]...)
				w.value(f.plan, part)
			}
		}
	}
	p.get = func(r *reader, v reflect.Value) { getFields(r, fields, v) }
	return nil
}

func getFields(r *reader, fields []field, v reflect.Value) {
	for next := 0; len(r.data) > 0; {
		key := r.take(3)
		if r.err != nil {
			return
		}
		if i := find(fields, [3]byte(key), next); i >= 0 {
			r.value(fields[i].plan, v.Field(i))
			next = i + 1
		} else if n := r.number(); key[0]&1 != 0 {
			r.take(n)
		}
	}
}

// find looks from a likely place onwards, and then at the rest.
func find(fields []field, key [3]byte, likely int) int {
	for i := likely; i < len(fields); i++ {
		if fields[i].key == key {
			return i
		}
	}
	return slices.IndexFunc(fields[:likely], func(f field) bool { return f.key == key })
}

type marshaler interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// planMarshaler is for a struct, such as time.Time, that hides its fields.
func planMarshaler(p *plan, t reflect.Type, hidden string) error {
	if !reflect.PointerTo(t).Implements(reflect.TypeFor[marshaler]()) {
		return fmt.Errorf("field %s is not exported: export it, or give %s MarshalBinary and UnmarshalBinary", hidden, t)
	}
	p.put = func(w *writer, v reflect.Value) {
		pointer := reflect.New(t)
		pointer.Elem().Set(v)
		var data []byte
		data, w.err = pointer.Interface().(marshaler).MarshalBinary()
		w.data = append(w.data, data...)
	}
	p.get = func(r *reader, v reflect.Value) {
		if err := v.Addr().Interface().(marshaler).UnmarshalBinary(r.rest()); err != nil {
			r.fail(fmt.Errorf("%w: %w", ErrMalformed, err))
		}
	}
	return nil
}
