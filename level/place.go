package level

import "github.com/orrery/orrery/fixed"

// A Shape is how a place was drawn.
type Shape uint8

// The shapes of a place.
const (
	Point Shape = iota
	Box
	Ellipse
	Polygon
)

// PointRadius is how far a place that is a point reaches.
const PointRadius = fixed.One

// A Place is a named point or region, in metres. In a map, Z is always zero.
type Place struct {
	Name, Class string
	Shape       Shape
	Centre      fixed.Vec3
	// Stand is where to put something that belongs here, and where to walk to:
	// Centre, unless Level.Settle had to move it. The place always contains it.
	Stand fixed.Vec3
	// Min and Max bound the shape as drawn. For a point both are Centre.
	Min, Max fixed.Vec3
	// Outline is the edge of an ellipse, a polygon or a rotated box, corner by
	// corner. It is nil for a point, and for a box that fills its bounds.
	Outline []fixed.Vec2
}

// Contains reports whether a position is in the place. A region with no extent
// in Z has every height. A place that has no room to stand in, such as a lever
// drawn on a wall, also takes in PointRadius around Stand.
func (p *Place) Contains(at fixed.Vec3) bool {
	switch {
	case p.covers(at):
		return true
	case !near(at, p.Stand):
		return false
	case p.Stand == p.Centre:
		return !p.covers(p.Stand)
	default:
		return p.Shape == Point || !p.hasRoomAt(p.Stand)
	}
}

// covers reports whether a position is in the shape as drawn.
func (p *Place) covers(at fixed.Vec3) bool {
	switch {
	case p.Shape == Point:
		return near(at, p.Centre)
	case at.X < p.Min.X || at.X > p.Max.X || at.Y < p.Min.Y || at.Y > p.Max.Y:
		return false
	case p.Min.Z != p.Max.Z && (at.Z < p.Min.Z || at.Z > p.Max.Z):
		return false
	}
	return len(p.Outline) == 0 || encloses(p.Outline, at)
}

// hasRoomAt reports whether someone who stops a little short of a position is
// still in the shape.
func (p *Place) hasRoomAt(at fixed.Vec3) bool {
	const slack = fixed.One / 4
	for _, d := range [...][2]fixed.Num{{-slack, 0}, {slack, 0}, {0, -slack}, {0, slack}, {0, 0}} {
		if !p.covers(fixed.Vec3{X: at.X + d[0], Y: at.Y + d[1], Z: at.Z}) {
			return false
		}
	}
	return true
}

func near(a, b fixed.Vec3) bool {
	var sum int64
	for _, d := range [...]fixed.Num{a.X - b.X, a.Y - b.Y, a.Z - b.Z} {
		if d < -PointRadius || d > PointRadius {
			return false
		}
		sum += coarse(d) * coarse(d)
	}
	return sum <= coarse(PointRadius)*coarse(PointRadius)
}

// encloses applies the even-odd rule to a ray that runs right from at.
func encloses(outline []fixed.Vec2, at fixed.Vec3) bool {
	inside, a := false, outline[len(outline)-1]
	for _, b := range outline {
		if (a.Y > at.Y) != (b.Y > at.Y) {
			side := coarse(a.X-at.X)*coarse(b.Y-at.Y) - coarse(a.Y-at.Y)*coarse(b.X-at.X)
			if (side > 0) == (b.Y > a.Y) {
				inside = !inside
			}
		}
		a = b
	}
	return inside
}
