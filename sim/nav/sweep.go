package nav

// neighbours returns the corners that a shortest route may go to next. The work
// is in proportion to the area that the corner sees, not to the size of the map.
func (r *Router) neighbours(i int32) []int32 {
	c := &r.corners[i]
	if c.sees != nil {
		return c.sees
	}
	sees := []int32{}
	for _, stepY := range [...]int{-1, 1} {
		q := quadrant{router: r, from: c, stepX: -stepY * c.slant, stepY: stepY, sees: sees}
		q.walkEdges()
		q.sweep()
		sees = q.sees
	}
	if r.kept+len(sees) <= maxKeptEdges {
		c.sees, r.kept = sees, r.kept+len(sees)
	}
	return sees
}

// A quadrant is one of the two that flank a corner's wall, mirrored so that x
// and y grow from zero at the corner.
type quadrant struct {
	router       *Router
	from         *corner
	stepX, stepY int
	sees         []int32
}

func (q *quadrant) solid(x, y int) bool {
	return q.router.grid.Solid(q.from.x+x*q.stepX+min(q.stepX, 0), q.from.y+y*q.stepY+min(q.stepY, 0))
}

// see notes a visible crossing, and reports whether it is a corner.
func (q *quadrant) see(x, y int) bool {
	r := q.router
	i := r.cornerAt[r.crossing(q.from.x+x*q.stepX, q.from.y+y*q.stepY)] - 1
	if i >= 0 && r.corners[i].grazes(q.from.at()) {
		q.sees = append(q.sees, i)
	}
	return i >= 0
}

// walkEdges finds the first corner along each axis. Any beyond it are reached
// through it, and walls on a side begin and end only at corners.
func (q *quadrant) walkEdges() {
	for x := 0; !q.solid(x, 0); x++ {
		if q.see(x+1, 0) {
			break
		}
	}
	for y := 0; !q.solid(0, y); y++ {
		if q.see(0, y+1) {
			break
		}
	}
}

// A slope is the direction of the crossing (x, y).
type slope struct{ x, y int }

func (a slope) less(b slope) bool { return a.x*b.y < b.x*a.y }

// A beam is every ray between two slopes.
type beam struct{ low, high slope }

// sweep carries beams of light down the rows. A beam that narrows to one ray is
// dropped: that ray has grazed a corner, whose own sweep carries it on.
func (q *quadrant) sweep() {
	beams, spare := []beam{{slope{0, 1}, slope{1, 0}}}, []beam(nil)
	for y := 0; len(beams) > 0; y++ {
		next := spare[:0]
		for _, b := range beams {
			next = q.crossRow(next, b, y)
		}
		for _, b := range next {
			first, last := ((y+1)*b.low.x+b.low.y-1)/b.low.y, (y+1)*b.high.x/b.high.y
			for x := max(first, 1); x <= last; x++ {
				q.see(x, y+1)
			}
		}
		beams, spare = next, beams
	}
}

// crossRow appends the parts of a beam that the walls of row y let through.
func (q *quadrant) crossRow(through []beam, b beam, y int) []beam {
	for x := y * b.low.x / b.low.y; b.low.less(b.high); x++ {
		shadow := beam{slope{x, y + 1}, slope{x + 1, y}}
		if !shadow.low.less(b.high) {
			return append(through, b)
		}
		if q.solid(x, y) {
			if b.low.less(shadow.low) {
				through = append(through, beam{b.low, shadow.low})
			}
			b.low = shadow.high
		}
	}
	return through
}
