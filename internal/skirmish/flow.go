package skirmish

import "math"

const (
	maxRoute  = math.MaxUint16 - 1 // cells in the longest route
	maxSearch = 1 << 20            // cells searched for one

	hostFlows  = 16      // flows that a host keeps
	flowBudget = 1 << 22 // cells in all of a ground's flows, unless that leaves fewer than two

	lookAhead = 6 // cells along a route, for cutting across its steps
)

// A flow holds how far cells are from one goal. Its breadth-first search goes
// only as far as anyone has asked, and carries on from there when asked again.
type flow struct {
	steps []uint16 // for each cell, its distance plus one, or zero if not yet reached
	queue []int32  // the cells reached, from the goal outwards
	next  int      // how many of those have been searched from
}

// keepFlows makes room to remember up to n flows. Call it before route.
func (g *ground) keepFlows(n int) {
	g.flows = make([]flow, max(2, min(n, flowBudget/len(g.cells))))
	for i := range g.flows {
		g.flows[i] = flow{steps: make([]uint16, len(g.cells)), queue: make([]int32, 0, min(len(g.cells), maxSearch))}
	}
}

func (f *flow) forget() {
	for _, i := range f.queue {
		f.steps[i] = 0
	}
	f.queue, f.next = f.queue[:0], 0
}

// flowTo returns the flow to a cell, in place of the least recently used if it is new.
func (g *ground) flowTo(goal int) *flow {
	i := 0
	for i < len(g.flows)-1 && g.flows[i].steps[goal] != 1 {
		i++
	}
	f := g.flows[i]
	copy(g.flows[1:], g.flows[:i])
	if f.steps[goal] != 1 {
		f.forget()
		f.steps[goal], f.queue = 1, append(f.queue, int32(goal))
	}
	g.flows[0] = f
	return &g.flows[0]
}

// reaches reports whether a cell is within so many steps of the flow's goal.
func (g *ground) reaches(f *flow, from, most int) bool {
	for ; f.steps[from] == 0 && f.next < len(f.queue); f.next++ {
		i := int(f.queue[f.next])
		if int(f.steps[i]) > most {
			break
		}
		for _, n := range [...]int{i + 1, i - 1, i + g.width, i - g.width} {
			// The goal itself may be in the border.
			if uint(n) < uint(len(g.cells)) && g.cells[n] == 0 && f.steps[n] == 0 && len(f.queue) < cap(f.queue) {
				f.steps[n], f.queue = f.steps[i]+1, append(f.queue, int32(n))
			}
		}
	}
	return f.steps[from] != 0 && int(f.steps[from]) <= most+1
}

// route returns the first straight leg of a walk of at most so many cells, or
// false if there is none. A walk to a closed door ends against it.
func (g *ground) route(from, to vec, most int) (leg vec, ok bool) {
	c, goal := cellAt(from), cellAt(to)
	if c == goal || g.passes(from, to) {
		return to.Sub(from), true
	}
	f := g.flowTo(g.index(goal))
	if g.solid(c) || !g.reaches(f, g.index(c), most) {
		return vec{}, false
	}
	var path [lookAhead]cell
	for i := range path {
		if c != goal {
			c = g.downhill(f, c, goal)
		}
		path[i] = c
	}
	for _, i := range [...]int{lookAhead - 1, lookAhead/2 - 1, 1} {
		if g.passes(from, path[i].centre()) {
			return path[i].centre().Sub(from), true
		}
	}
	return path[0].centre().Sub(from), true
}

// downhill returns a neighbour that is a step nearer, preferring the axis with the further to go.
func (g *ground) downhill(f *flow, c, goal cell) cell {
	ways := [...]cell{{c.x + 1, c.y}, {c.x - 1, c.y}, {c.x, c.y + 1}, {c.x, c.y - 1}}
	if dx, dy := goal.x-c.x, goal.y-c.y; max(dy, -dy) > max(dx, -dx) {
		ways[0], ways[1], ways[2], ways[3] = ways[2], ways[3], ways[0], ways[1]
	}
	nearer := f.steps[g.index(c)] - 1
	for _, way := range ways {
		if f.steps[g.index(way)] == nearer {
			return way
		}
	}
	return c
}
