// Package nav finds shortest routes between walls.
//
// It uses integers only, so every machine finds the same route. It imports
// fixed and level, and nothing of the netcode.
package nav

import (
	"container/heap"
	"slices"

	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/level"
)

// maxKeptEdges bounds the memory that a Router spends on remembering which
// corners see each other. Past it, routes are the same but slower.
const maxKeptEdges = 16 << 20

// A Router finds exact shortest routes, at any angle, for a point. A route may
// touch a wall, but never passes between two that meet at a corner.
//
// Such a route bends only at the outer corners of walls, so the Router searches
// the graph of corners that see each other, building it as it goes. It must not
// be used by two goroutines at once.
type Router struct {
	grid     *level.Grid
	corners  []corner
	cornerAt []int32 // for each crossing of grid lines: an index in corners, plus one
	kept     int
}

// A corner is a crossing of grid lines with exactly one wall among its four cells.
type corner struct {
	x, y  int
	slant int     // 1 if the wall is to its top left or bottom right, else -1
	sees  []int32 // nil until known
}

func (c *corner) at() fixed.Vec2 { return fixed.Vec2{X: fixed.Int(c.x), Y: fixed.Int(c.y)} }

// grazes reports whether the line from c to p misses c's wall in both
// directions. No shortest route reaches or leaves c along any other.
func (c *corner) grazes(p fixed.Vec2) bool {
	d := p.Sub(c.at())
	return sign(d.X)*sign(d.Y) != c.slant
}

// NewRouter returns a Router for a grid, which must not change afterwards.
func NewRouter(grid *level.Grid) *Router {
	r := &Router{grid: grid, cornerAt: make([]int32, (grid.Width+1)*(grid.Height+1))}
	for y := grid.Y + 1; y < grid.Y+grid.Height; y++ {
		for x := grid.X + 1; x < grid.X+grid.Width; x++ {
			walls, slant := 0, 0
			for _, d := range [...][2]int{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}} {
				if grid.Solid(x+min(d[0], 0), y+min(d[1], 0)) {
					walls, slant = walls+1, d[0]*d[1]
				}
			}
			if walls == 1 {
				r.corners = append(r.corners, corner{x: x, y: y, slant: slant})
				r.cornerAt[r.crossing(x, y)] = int32(len(r.corners))
			}
		}
	}
	return r
}

func (r *Router) crossing(x, y int) int { return (y-r.grid.Y)*(r.grid.Width+1) + x - r.grid.X }

// Route returns the points of a shortest route, from and to included, and its
// length. It returns false if either is inside a wall, or no way joins them.
func (r *Router) Route(from, to fixed.Vec2) (points []fixed.Vec2, length fixed.Num, ok bool) {
	if !onFloor(r.grid, from) || !onFloor(r.grid, to) {
		return nil, 0, false
	}
	if from == to || isClear(r.grid, from, to) {
		return []fixed.Vec2{from, to}, from.Dist(to), true
	}
	s := search{router: r, goal: to, best: map[int32]step{}}
	for i := range r.corners {
		if c := &r.corners[i]; c.at() != from && c.grazes(from) && isClear(r.grid, from, c.at()) {
			s.offer(int32(i), step{previous: -1, length: from.Dist(c.at())})
		}
	}
	last, length, ok := s.run()
	if !ok {
		return nil, 0, false
	}
	points = []fixed.Vec2{to}
	for i := last; i >= 0; i = s.best[i].previous {
		points = append(points, r.corners[i].at())
	}
	points = append(points, from)
	slices.Reverse(points)
	return points, length, true
}

// A search is one run of A*.
type search struct {
	router *Router
	goal   fixed.Vec2
	best   map[int32]step
	open   queue
}

// A step is the shortest known way to a corner.
type step struct {
	previous int32
	length   fixed.Num
	final    bool
}

func (s *search) offer(i int32, way step) {
	if known, ok := s.best[i]; ok && (known.final || known.length <= way.length) {
		return
	}
	s.best[i] = way
	heap.Push(&s.open, candidate{i, way.length + s.router.corners[i].at().Dist(s.goal)})
}

// run returns the route's last corner. The estimate is the straight line to the
// goal, so the first corner taken that sees the goal ends the search.
func (s *search) run() (last int32, length fixed.Num, ok bool) {
	r := s.router
	for len(s.open) > 0 {
		next := heap.Pop(&s.open).(candidate)
		way, at := s.best[next.corner], r.corners[next.corner].at()
		if way.final {
			continue
		}
		way.final = true
		s.best[next.corner] = way
		if at == s.goal || isClear(r.grid, at, s.goal) {
			return next.corner, next.estimate, true
		}
		for _, i := range r.neighbours(next.corner) {
			s.offer(i, step{previous: next.corner, length: way.length + at.Dist(r.corners[i].at())})
		}
	}
	return 0, 0, false
}

type candidate struct {
	corner   int32
	estimate fixed.Num
}

type queue []candidate

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(c any)   { *q = append(*q, c.(candidate)) }

// Less is a total order, so the route does not depend on how the heap works.
func (q queue) Less(i, j int) bool {
	return q[i].estimate < q[j].estimate || q[i].estimate == q[j].estimate && q[i].corner < q[j].corner
}

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
