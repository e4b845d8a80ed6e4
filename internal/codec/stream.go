package codec

import (
	"encoding/binary"
	"reflect"
	"slices"
)

type writer struct {
	data  []byte
	depth int
	err   error
}

func (w *writer) number(n uint64) { w.data = binary.AppendUvarint(w.data, n) }

func (w *writer) value(p *plan, v reflect.Value) {
	switch {
	case w.err != nil:
		return
	case !p.sized:
		p.put(w, v)
		return
	case w.depth == MaxDepth:
		w.err = ErrTooDeep
		return
	}
	// Most values are short, so leave one byte for the length and make room if that is wrong.
	start := len(w.data)
	w.data = append(w.data, 0)
	w.depth++
	p.put(w, v)
	w.depth--
	if size := len(w.data) - start - 1; size < 0x80 {
		w.data[start] = byte(size)
	} else {
		w.data = slices.Replace(w.data, start, start+1, binary.AppendUvarint(nil, uint64(size))...)
	}
}

// reader has no data left once it has failed, which ends every loop.
type reader struct {
	data  []byte
	depth int
	err   error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.data = nil
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.fail(ErrMalformed)
		return 0
	}
	r.data = r.data[size:]
	return n
}

func (r *reader) take(size uint64) []byte {
	if size > uint64(len(r.data)) {
		r.fail(ErrMalformed)
		return nil
	}
	taken := r.data[:size]
	r.data = r.data[size:]
	return taken
}

func (r *reader) rest() []byte { return r.take(uint64(len(r.data))) }

func (r *reader) value(p *plan, v reflect.Value) {
	if !p.sized {
		p.get(r, v)
		return
	}
	body := r.take(r.number())
	if r.depth == MaxDepth {
		r.fail(ErrTooDeep)
	}
	if r.err != nil {
		return
	}
	after := r.data
	r.data = body
	r.depth++
	p.get(r, v)
	r.depth--
	if r.err == nil {
		r.data = after
	}
}
