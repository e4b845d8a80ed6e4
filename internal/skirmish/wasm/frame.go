//go:build js && wasm

package main

import (
	"encoding/binary"
	"math"
	"syscall/js"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/level"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
)

const radiansPerStep = 2 * math.Pi / (1 << 16)

// A framer posts views to the page. A world is one array of float64, which
// web/play/frame.js decodes. The schema's field tables lay it out, so a new
// field needs no code here.
type framer struct {
	numbers []byte

	// stay rises whenever the player is shown in another instance, whose world is another.
	stay  int
	shown *replica.World
}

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
		if class.Index == skirmish.ClassSwitch {
			names = append(names, "withheld")
		}
		classes = append(classes, object{"name": class.Name, "fields": names})
	}
	return classes
}

// post hands the page a view, which may be nil.
func (f *framer) post(view *client.View) {
	if view == nil {
		post(object{"type": "frame", "view": nil})
		return
	}
	if view.World != f.shown {
		f.shown = view.World
		f.stay++
	}
	message := object{
		"player": float64(view.Player), "stay": f.stay,
		"goal": object{"sensor": float64(view.Goal.Sensor), "place": float64(view.Goal.Place), "exit": view.Goal.Exit},
		"here": object{"bubble": view.Level.Name, "world": f.pack(view.World, view.Fraction, view.Player)},
	}
	if b := view.Beyond; b != nil {
		message["beyond"] = object{
			"bubble": b.Level.Name, "world": f.pack(b.World, b.Fraction, view.Player),
			"offset": point(b.Offset), "exit": point(exitTo(view.Level, b)),
		}
	}
	post(object{"type": "frame", "view": message})
}

func point(v fixed.Vec3) object { return object{"x": v.X.Float(), "y": v.Y.Float()} }

// exitTo returns the centre of the exit at which a bubble beyond is joined on.
func exitTo(here *level.Level, b *client.Beyond) fixed.Vec3 {
	for _, exit := range here.Exits {
		centre := here.Places[exit.Place].Centre
		for _, back := range b.Level.Exits {
			if centre.Sub(b.Level.Places[back.Place].Centre) == b.Offset {
				return centre
			}
		}
	}
	return fixed.Vec3{}
}

// pack returns a world as an ArrayBuffer, or null if there is none.
func (f *framer) pack(world *replica.World, fraction float64, viewer schema.Player) js.Value {
	if world == nil {
		return js.Null()
	}
	f.numbers = f.numbers[:0]
	f.add(float64(world.Tick) + fraction)
	for o := range world.All() {
		f.add(float64(o.Class.Index), float64(o.ID))
		for i := range o.Class.Fields {
			if field := &o.Class.Fields[i]; isNumber(field) {
				f.add(number(field, o.Record))
			}
		}
		if o.Class.Index == skirmish.ClassSwitch {
			f.add(withheld(schema.View[skirmish.Switch](o.Record), viewer))
		}
	}
	array := self.Get("Uint8Array").New(len(f.numbers))
	js.CopyBytesToJS(array, f.numbers)
	return array.Get("buffer")
}

// withheld is 1 for a switch that is offered only to others.
func withheld(s *skirmish.Switch, viewer schema.Player) float64 {
	if s.Offered && !s.OfferedTo.Contains(viewer) {
		return 1
	}
	return 0
}

func (f *framer) add(numbers ...float64) {
	for _, n := range numbers {
		f.numbers = binary.LittleEndian.AppendUint64(f.numbers, math.Float64bits(n))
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
