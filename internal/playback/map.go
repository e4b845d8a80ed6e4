package playback

import (
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/level"
)

// MaxWalls is how many runs of wall a playback holds.
const MaxWalls = 1 << 16

// Point is x and y, in metres.
type Point [2]float64

// Box is the x and y of a corner, then a width and a height, in cells.
type Box [4]int

// Map is a level from above.
type Map struct {
	Name   string  `json:"name"`
	Bounds *Box    `json:"bounds,omitempty" doc:"Left out for a level that is only a list of places"`
	Walls  []Box   `json:"walls"`
	Places []Place `json:"places"`
}

// Place is a named point or region.
type Place struct {
	Name    string  `json:"name"`
	At      Point   `json:"at"`
	Outline []Point `json:"outline,omitempty"`
}

func point(x, y fixed.Num) Point {
	return Point{float64(x) / float64(fixed.One), float64(y) / float64(fixed.One)}
}

func mapOf(l *level.Level) (m *Map, cut bool) {
	m = &Map{Name: l.Name, Walls: []Box{}, Places: []Place{}}
	for i := range l.Places {
		p := &l.Places[i]
		m.Places = append(m.Places, Place{p.Name, point(p.Centre.X, p.Centre.Y), outline(p)})
	}
	g := l.Grid
	if g == nil {
		return m, false
	}
	m.Bounds = &Box{g.X, g.Y, g.Width, g.Height}
	for y := g.Y; y < g.Y+g.Height; y++ {
		for x := g.X; x < g.X+g.Width; x++ {
			switch n := len(m.Walls); {
			case !g.Solid(x, y):
			case x > g.X && g.Solid(x-1, y):
				m.Walls[n-1][2]++
			case n == MaxWalls:
				return m, true
			default:
				m.Walls = append(m.Walls, Box{x, y, 1, 1})
			}
		}
	}
	return m, false
}

func outline(p *level.Place) (corners []Point) {
	if p.Shape != level.Point && len(p.Outline) == 0 {
		return []Point{point(p.Min.X, p.Min.Y), point(p.Max.X, p.Min.Y), point(p.Max.X, p.Max.Y), point(p.Min.X, p.Max.Y)}
	}
	for _, corner := range p.Outline {
		corners = append(corners, point(corner.X, corner.Y))
	}
	return corners
}
