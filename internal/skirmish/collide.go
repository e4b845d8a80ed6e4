package skirmish

import "github.com/orrery/orrery/fixed"

type vec = fixed.Vec2

func xy(x, y fixed.Num) vec { return vec{X: x, Y: y} }

// grain is the step in which positions are replicated.
const grain = fixed.One / 64

// round returns the nearest multiple of step, which is a power of two.
func round(n, step fixed.Num) fixed.Num { return (n + step/2) &^ (step - 1) }

func snap(p vec) vec { return xy(round(p.X, grain), round(p.Y, grain)) }

// within reports whether two points are no further apart than distance.
func within(a, b vec, distance fixed.Num) bool {
	d := a.Sub(b)
	return d.X <= distance && -d.X <= distance && d.Y <= distance && -d.Y <= distance && d.LenSq() <= distance.Mul(distance)
}

// limit shortens v to at most length.
func limit(v vec, length fixed.Num) vec {
	if within(v, vec{}, length) {
		return v
	}
	return v.Scale(length.Div(v.Len()))
}

// slide moves a circle by a step that is shorter than its radius, and out of
// whatever it then overlaps. So it glides along walls and rolls round corners.
// The radius is under half a cell, so only the nearest three cells can touch it.
func (g *ground) slide(from, step vec, radius fixed.Num) vec {
	p := from.Add(step)
	c := cellAt(p)
	if g.solid(c) {
		return from
	}
	// The corner of the cell that p is nearest to, and the cells beyond it.
	corner, beyond := xy(round(p.X, fixed.One), round(p.Y, fixed.One)), cell{c.x - 1, c.y - 1}
	out := xy(radius, radius)
	if corner.X > p.X {
		beyond.x, out.X = c.x+1, -radius
	}
	if corner.Y > p.Y {
		beyond.y, out.Y = c.y+1, -radius
	}
	wallX, wallY := g.solid(cell{beyond.x, c.y}), g.solid(cell{c.x, beyond.y})
	// Walking straight at the last of a wall eases round it, so a gap needs no careful aim.
	if wallX && (p.X-corner.X).Abs() < radius {
		p.X = corner.X + out.X
		if step.Y == 0 && !wallY && (p.Y-corner.Y).Abs() < radius && !g.solid(beyond) {
			p.Y -= out.Y.Mul(step.X.Abs())
		}
	}
	if wallY && (p.Y-corner.Y).Abs() < radius {
		p.Y = corner.Y + out.Y
		if step.X == 0 && !wallX && (p.X-corner.X).Abs() < radius && !g.solid(beyond) {
			p.X -= out.X.Mul(step.Y.Abs())
		}
	}
	if !wallX && !wallY && g.solid(beyond) && within(p, corner, radius) {
		// The nudge tips a circle that meets the corner squarely.
		return corner.Add(p.Sub(corner).Add(out.Scale(grain * 2)).Unit().Scale(radius))
	}
	return p
}

// trace returns the fraction of the way from a to b that is free of walls and closed doors.
func (g *ground) trace(a, b vec) fixed.Num {
	const drop = 18 // bits, so that the product of two lengths across a level fits in 64
	c, end := cellAt(a), cellAt(b)
	stepX, gapX := towardEdge(a.X, b.X)
	stepY, gapY := towardEdge(a.Y, b.Y)
	spanX, spanY := (b.X - a.X).Abs(), (b.Y - a.Y).Abs()
	var gap, span fixed.Num // along the axis last crossed
	for !g.solid(c) {
		switch {
		case c == end:
			return fixed.One
		case c.y == end.y || c.x != end.x && (gapX>>drop)*(spanY>>drop) < (gapY>>drop)*(spanX>>drop):
			c.x, gap, span, gapX = c.x+stepX, gapX, spanX, gapX+fixed.One
		default:
			c.y, gap, span, gapY = c.y+stepY, gapY, spanY, gapY+fixed.One
		}
	}
	return min(gap.Div(span), fixed.One-1)
}

// towardEdge returns which way to is along an axis, and how far the cell's edge is that way.
func towardEdge(from, to fixed.Num) (step int, gap fixed.Num) {
	if gap = from & (fixed.One - 1); to < from {
		return -1, gap
	}
	return 1, fixed.One - gap
}

// sees reports whether nothing stands between two points.
func (g *ground) sees(a, b vec) bool { return g.trace(a, b) == fixed.One }

// passes reports whether a body can walk straight between two points, with no more than a brush against a corner.
func (g *ground) passes(a, b vec) bool {
	side := xy(fixed.One/4, fixed.One/4)
	if (b.X > a.X) == (b.Y > a.Y) {
		side.Y = -side.Y
	}
	return g.sees(a.Add(side), b.Add(side)) && g.sees(a.Sub(side), b.Sub(side))
}

// reach returns how far a shot goes in a direction, up to most.
func (g *ground) reach(from, direction vec, most fixed.Num) fixed.Num {
	return most.Mul(g.trace(from, from.Add(direction.Scale(most))))
}
