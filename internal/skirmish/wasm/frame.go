//go:build js && wasm

package main

import (
	"encoding/binary"
	"math"
	"syscall/js"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/schema"
)

const radiansPerStep = 2 * math.Pi / (1 << 16)

// A frame is a view as one array of float64, which web/play/frame.js decodes.
// The schema's field tables lay it out, so a new field needs no code here.
type frame []byte

func isNumber(f *schema.Field) bool { return !f.List && f.Type != schema.Text }

// layout names, for each class, the numbers that a frame has for one of its objects.
func layout(s *schema.Schema) (classes []any) {
	for _, class := range s.Classes {
		var names []any
		for i := range class.Fields {
			if field := &class.Fields[i]; isNumber(field) {
				names = append(names, field.Name)
			}
		}
		classes = append(classes, object{"name": class.Name, "fields": names})
	}
	return classes
}

// post hands the page a view, or an empty array if there is none.
func (f *frame) post(view *client.View) {
	*f = (*f)[:0]
	if view != nil {
		f.add(float64(view.World.Tick)+view.Fraction, float64(view.Player), float64(view.Goal.Sensor), float64(view.Goal.Place))
		for o := range view.World.All() {
			f.add(float64(o.Class.Index), float64(o.ID))
			for i := range o.Class.Fields {
				if field := &o.Class.Fields[i]; isNumber(field) {
					f.add(number(field, o.Record))
				}
			}
		}
	}
	array := self.Get("Uint8Array").New(len(*f))
	js.CopyBytesToJS(array, *f)
	buffer := array.Get("buffer")
	self.Call("postMessage", buffer, []any{buffer})
}

func (f *frame) add(numbers ...float64) {
	for _, n := range numbers {
		*f = binary.LittleEndian.AppendUint64(*f, math.Float64bits(n))
	}
}

func number(field *schema.Field, record []byte) float64 {
	switch value := field.Get(record); field.Type {
	case schema.Fixed:
		return fixed.Num(value).Float()
	case schema.Angle:
		return float64(value) * radiansPerStep
	default:
		return float64(value)
	}
}
