package skirmish

import (
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/level"
	"github.com/orrery/orrery/schema"
)

func exitPlace(e level.Exit) schema.Place { return schema.Place(e.Place + 1) }

// threshold returns the floor cells in which an avatar would touch a place.
func (g *ground) threshold(p schema.Place) (cells []cell) {
	place := g.place(p)
	if place == nil {
		return nil
	}
	touches := func(c cell) bool {
		for i := range 9 {
			if contains(place, c.centre().Add(xy(fixed.Num(i%3-1)*avatarRadius, fixed.Num(i/3-1)*avatarRadius))) {
				return true
			}
		}
		return false
	}
	first, last := bounds([]cell{cellAt(place.Min.XY()), cellAt(place.Max.XY()), cellAt(stand(place))})
	for y := max(first.y-1, g.origin.y); y <= min(last.y+1, g.origin.y+g.height-1); y++ {
		for x := max(first.x-1, g.origin.x); x <= min(last.x+1, g.origin.x+g.width-1); x++ {
			if c := (cell{x, y}); g.cells[g.index(c)]&wall == 0 && touches(c) {
				cells = append(cells, c)
			}
		}
	}
	// A thin place can slip between the points tried.
	for _, c := range g.footprint(p) {
		if g.cells[g.index(c)]&wall == 0 && !touches(c) {
			cells = append(cells, c)
		}
	}
	return cells
}

// findExits prepares for inExit and landing.
func (g *ground) findExits() {
	g.exits, g.landings = map[cell]schema.Place{}, map[schema.Place]landing{}
	for _, e := range g.level.Exits {
		for _, c := range g.threshold(exitPlace(e)) {
			g.exits[c] = exitPlace(e)
		}
	}
}

func (g *ground) inExit(c cell) bool { return g.exits[c] != 0 }

// barExits makes every exit solid, but for one. Zero spares none.
func (g *ground) barExits(spared schema.Place) {
	for _, e := range g.level.Exits {
		for _, c := range g.threshold(exitPlace(e)) {
			g.cells[g.index(c)] |= barred
		}
	}
	for _, c := range g.threshold(spared) {
		g.cells[g.index(c)] &^= barred
	}
	for i := range g.flows {
		g.flows[i].forget()
	}
}

// landing returns the spot just outside an exit on the bubble's side, whatever
// the doors. It is false for an exit with no floor beside it.
func (g *ground) landing(exit schema.Place) (at vec, ok bool) {
	found, known := g.landings[exit]
	if !known {
		found = findLanding(g.level, exit)
		g.landings[exit] = found
	}
	return found.at, found.ok
}

type landing struct {
	at vec
	ok bool
}

// findLanding takes the bubble's side to be the one that is the shorter walk
// from the spawn, through no exit; or, failing any, the nearer to the middle.
func findLanding(l *level.Level, exit schema.Place) (best landing) {
	g := newGround(l)
	g.keepFlows(1)
	g.barExits(0)
	threshold := g.threshold(exit)
	for _, c := range threshold {
		g.cells[g.index(c)] |= barred
	}
	home, least := g.flowTo(g.index(cellAt(g.spawn))), fixed.Max
	middle := cell{g.origin.x + g.width/2, g.origin.y + g.height/2}.centre()
	for _, c := range threshold {
		for _, n := range [...]cell{{c.x + 1, c.y}, {c.x - 1, c.y}, {c.x, c.y + 1}, {c.x, c.y - 1}} {
			if g.solid(n) {
				continue
			}
			walk := fixed.Int(maxRoute) + n.centre().Dist(middle)
			if g.reaches(home, g.index(n), maxRoute) {
				walk = fixed.Int(int(home.steps[g.index(n)]))
			}
			// Straying from the exit's middle costs more than it can save.
			off := n.centre().Sub(g.standAt(exit))
			if cost := walk + 2*(off.X.Abs()+off.Y.Abs()); cost < least {
				best, least = landing{n.centre(), true}, cost
			}
		}
	}
	return best
}
