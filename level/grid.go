package level

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/orrery/orrery/fixed"
)

// A Grid says which cells are walls. Cell (x, y) covers x to x+1 and y to y+1.
// Its bounds must not be changed after NewGrid.
type Grid struct {
	X, Y          int // the top left cell, which may be negative
	Width, Height int

	floor []uint64 // a bit for each cell; every row starts a word
}

// NewGrid returns a grid that is all floor. It panics if the bounds are
// negative or pass MaxSide, MaxCells or MaxCoordinate.
func NewGrid(x, y, width, height int) *Grid {
	if err := checkBounds(x, y, width, height); err != nil {
		panic("level: " + err.Error())
	}
	g := solidGrid(x, y, width, height)
	for row := range height {
		for column := range width {
			g.SetSolid(x+column, y+row, false)
		}
	}
	return g
}

func solidGrid(x, y, width, height int) *Grid {
	g := &Grid{X: x, Y: y, Width: width, Height: height}
	g.floor = make([]uint64, g.stride()*height)
	return g
}

func checkBounds(x, y, width, height int) error {
	if width < 0 || height < 0 || width > MaxSide || height > MaxSide || width*height > MaxCells {
		return fmt.Errorf("a grid of %d by %d cells is outside the limits of %d a side and %d in all", width, height, MaxSide, MaxCells)
	}
	if min(x, y) < -MaxCoordinate || x > MaxCoordinate-width || y > MaxCoordinate-height {
		return fmt.Errorf("a grid at (%d, %d) reaches more than %d m from the origin", x, y, MaxCoordinate)
	}
	return nil
}

func (g *Grid) stride() int { return (g.Width + 63) / 64 }

func (g *Grid) bit(x, y int) (word int, mask uint64, inside bool) {
	x, y = x-g.X, y-g.Y
	return y*g.stride() + x>>6, 1 << (x & 63), x >= 0 && y >= 0 && x < g.Width && y < g.Height
}

// Solid reports whether a cell is a wall. Everything outside the grid is.
func (g *Grid) Solid(x, y int) bool {
	word, mask, inside := g.bit(x, y)
	return !inside || g.floor[word]&mask == 0
}

// SetSolid makes a cell a wall or floor. It ignores cells outside the grid.
func (g *Grid) SetSolid(x, y int, solid bool) {
	switch word, mask, inside := g.bit(x, y); {
	case !inside:
	case solid:
		g.floor[word] &^= mask
	default:
		g.floor[word] |= mask
	}
}

// NearestFloor returns p if it is on the floor, and otherwise the centre of
// the nearest floor cell: of several as near, the topmost and then leftmost.
// It returns false if the grid has no floor.
func (g *Grid) NearestFloor(p fixed.Vec2) (fixed.Vec2, bool) {
	if !g.Solid(p.X.Floor(), p.Y.Floor()) {
		return p, true
	}
	const far = MaxCoordinate * fixed.One
	from := fixed.Vec2{X: min(max(p.X, -far), far), Y: min(max(p.Y, -far), far)}
	column := min(max(from.X.Floor()-g.X, 0), g.Width-1)
	best, least := p, int64(math.MaxInt64)
	for y := 0; y < g.Height && g.Width > 0; y++ {
		if dy := coarse(cellCentre(0, g.Y+y).Y - from.Y); dy*dy >= least {
			continue
		}
		row := g.floor[y*g.stride():][:g.stride()]
		for _, x := range [2]int{lastSet(row, column), firstSet(row, column)} {
			centre := cellCentre(g.X+x, g.Y+y)
			if d := squared(centre, from); x >= 0 && d < least {
				best, least = centre, d
			}
		}
	}
	return best, least != math.MaxInt64
}

// firstSet returns the first set bit at or after from, or -1.
func firstSet(row []uint64, from int) int {
	for i, mask := from>>6, ^uint64(0)<<(from&63); i < len(row); i, mask = i+1, ^uint64(0) {
		if word := row[i] & mask; word != 0 {
			return i<<6 + bits.TrailingZeros64(word)
		}
	}
	return -1
}

// lastSet returns the last set bit at or before from, or -1.
func lastSet(row []uint64, from int) int {
	for i, mask := from>>6, ^uint64(0)>>(63-from&63); i >= 0; i, mask = i-1, ^uint64(0) {
		if word := row[i] & mask; word != 0 {
			return i<<6 + bits.Len64(word) - 1
		}
	}
	return -1
}

func cellCentre(x, y int) fixed.Vec2 {
	return fixed.Vec2{X: fixed.Num(x)*fixed.One + fixed.One/2, Y: fixed.Num(y)*fixed.One + fixed.One/2}
}

// coarse counts n in 4096ths of a metre, so that products of distances within
// MaxCoordinate fit in 64 bits.
func coarse(n fixed.Num) int64 { return int64(n >> 20) }

// squared returns the square of the distance from a to b, in coarse units.
func squared(a, b fixed.Vec2) int64 {
	dx, dy := coarse(a.X-b.X), coarse(a.Y-b.Y)
	return dx*dx + dy*dy
}
