package nav

import (
	"cmp"
	"math/bits"

	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/level"
)

func sign(n fixed.Num) int { return cmp.Compare(n, 0) }

// touched returns the cells on either side of a coordinate. They are the same
// cell unless it lies on a grid line.
func touched(n fixed.Num) (low, high int) { return (n - 1).Floor(), n.Floor() }

// entered returns the cell that a move from a coordinate begins in.
func entered(n fixed.Num, direction int) int {
	low, high := touched(n)
	if direction < 0 {
		return low
	}
	return high
}

// onFloor reports whether p is in a floor cell or on the edge of one.
func onFloor(g *level.Grid, p fixed.Vec2) bool {
	left, right := touched(p.X)
	top, bottom := touched(p.Y)
	return !g.Solid(left, top) || !g.Solid(right, top) || !g.Solid(left, bottom) || !g.Solid(right, bottom)
}

// isClear reports, exactly, whether a point can go straight between two
// different positions.
func isClear(g *level.Grid, a, b fixed.Vec2) bool {
	switch {
	case a.Y == b.Y:
		return isClearAlong(a.X, b.X, a.Y, g.Solid)
	case a.X == b.X:
		return isClearAlong(a.Y, b.Y, a.X, func(y, x int) bool { return g.Solid(x, y) })
	}
	d := b.Sub(a)
	stepX, stepY := sign(d.X), sign(d.Y)
	x, y := entered(a.X, stepX), entered(a.Y, stepY)
	lastX, lastY := entered(b.X, -stepX), entered(b.Y, -stepY)
	// How far from a the next grid line is, along each axis.
	toX, toY := (fixed.Int(x+max(stepX, 0)) - a.X).Abs(), (fixed.Int(y+max(stepY, 0)) - a.Y).Abs()
	for !g.Solid(x, y) {
		if x == lastX && y == lastY {
			return true
		}
		order := compareProducts(toX, d.Y.Abs(), toY, d.X.Abs())
		if order == 0 && g.Solid(x+stepX, y) && g.Solid(x, y+stepY) {
			return false
		}
		if order <= 0 {
			x, toX = x+stepX, toX+fixed.One
		}
		if order >= 0 {
			y, toY = y+stepY, toY+fixed.One
		}
	}
	return false
}

// isClearAlong is isClear for a move along one axis. On a grid line, each step
// needs floor before and after it on the same side.
func isClearAlong(from, to, across fixed.Num, solid func(along, across int) bool) bool {
	first, last := entered(min(from, to), 1), entered(max(from, to), -1)
	low, high := touched(across)
	for i := first; i <= last; i++ {
		next := min(i+1, last)
		if (solid(i, low) || solid(next, low)) && (solid(i, high) || solid(next, high)) {
			return false
		}
	}
	return true
}

// compareProducts compares a*b with c*d, none of them negative, without rounding.
func compareProducts(a, b, c, d fixed.Num) int {
	high1, low1 := bits.Mul64(uint64(a), uint64(b))
	high2, low2 := bits.Mul64(uint64(c), uint64(d))
	return cmp.Or(cmp.Compare(high1, high2), cmp.Compare(low1, low2))
}
