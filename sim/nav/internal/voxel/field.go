// Package voxel finds the floor that an agent can stand on among triangles, as
// square tiles in a grid of columns. It imports nothing of Orrery.
package voxel

import (
	"errors"
	"math"
	"slices"
)

// The limits of a field.
const (
	MaxColumns = 1 << 22
	MaxSpans   = 1 << 23 // solid stretches, in all the columns
	MaxLayers  = 256     // those in one column
	MaxCuts    = 1 << 28 // the columns under each triangle, added up
)

// Side is the width of a column, in the units of X and Y.
const Side = 1 << 8

// ErrTooDense is for geometry that is past MaxSpans, MaxLayers or MaxCuts.
var ErrTooDense = errors.New("the geometry has too many layers")

// A Point is X, Y and Z, of which Z is up. Each is from 0 to 1<<30.
type Point [3]int64

// A Field holds what is solid in each column.
type Field struct {
	width, depth int
	step         int32
	lowest       []int32 // each column's first span
	layers       []int16 // and how many it has
	spans        []span  // the first is unused, so that zero is none
	free         int32
	cuts         int
}

type span struct {
	bottom, top int32
	above       int32
	level       bool // its top is level enough to stand on
}

// NewField returns an empty field, for an agent that can step so high.
func NewField(width, depth int, step int32) *Field {
	return &Field{width: width, depth: depth, step: step, lowest: make([]int32, width*depth), layers: make([]int16, width*depth), spans: make([]span, 1)}
}

// Add makes a triangle solid.
func (f *Field) Add(triangle [3]Point, level bool) error {
	var room [2][8]Point
	first, last := extent(triangle[:], 1)
	for y := first / Side; y <= min(max(last-1, first)/Side, int64(f.depth-1)); y++ {
		row := slice(room[0][:0], triangle[:], 1, y*Side)
		if len(row) == 0 {
			continue
		}
		first, last := extent(row, 0)
		for x := first / Side; x <= min(max(last-1, first)/Side, int64(f.width-1)); x++ {
			if piece := slice(room[1][:0], row, 0, x*Side); len(piece) > 0 {
				bottom, top := extent(piece, 2)
				column := int(y)*f.width + int(x)
				if f.insert(column, span{bottom: int32(bottom), top: int32(top), level: level}); f.layers[column] > MaxLayers {
					return ErrTooDense
				}
			}
		}
		if f.cuts += int((last-first)/Side) + 1; f.cuts > MaxCuts || len(f.spans) > MaxSpans {
			return ErrTooDense
		}
	}
	return nil
}

func extent(points []Point, axis int) (least, most int64) {
	least, most = math.MaxInt64, math.MinInt64
	for _, p := range points {
		least, most = min(least, p[axis]), max(most, p[axis])
	}
	return least, most
}

// slice appends the part of a convex outline that is within a column's width of from, along an axis.
func slice(part, outline []Point, axis int, from int64) []Point {
	a := outline[len(outline)-1]
	for _, b := range outline {
		planes := [...]int64{from, from + Side}
		if a[axis] > b[axis] {
			slices.Reverse(planes[:])
		}
		for _, plane := range planes {
			if min(a[axis], b[axis]) < plane && plane < max(a[axis], b[axis]) {
				var p Point
				for i := range p {
					p[i] = a[i] + (b[i]-a[i])*(plane-a[axis])/(b[axis]-a[axis])
				}
				part = append(part, p)
			}
		}
		if from <= b[axis] && b[axis] <= from+Side {
			part = append(part, b)
		}
		a = b
	}
	return part
}

// insert merges a span with those that it touches.
func (f *Field) insert(column int, s span) {
	if f.free == 0 {
		f.free, f.spans = int32(len(f.spans)), append(f.spans, span{})
	}
	at := &f.lowest[column]
	for *at != 0 && f.spans[*at].bottom <= s.top {
		i, other := *at, f.spans[*at]
		if other.top < s.bottom {
			at = &f.spans[i].above
			continue
		}
		// The higher surface decides, unless the lower is within a step of it.
		top := max(s.top, other.top)
		s = span{bottom: min(s.bottom, other.bottom), top: top, level: s.level && top-s.top <= f.step || other.level && top-other.top <= f.step}
		*at, f.spans[i].above, f.free = other.above, f.free, i
		f.layers[column]--
	}
	i := f.free
	s.above, f.free = *at, f.spans[i].above
	f.spans[i], *at = s, i
	f.layers[column]++
}
