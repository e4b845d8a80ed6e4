package nav_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/internal/sharedtest"
	"github.com/orrery/orrery/level"
	"github.com/orrery/orrery/sim/nav"
)

type point struct{ x, y float64 }

func (p point) fixed() fixed.Vec2 {
	return fixed.Vec2{X: fixed.FromFloat(p.x), Y: fixed.FromFloat(p.y)}
}

func grid(rows ...string) *level.Grid {
	g := level.NewGrid(0, 0, len(rows[0]), len(rows))
	for y, row := range rows {
		for x, c := range row {
			g.SetSolid(x, y, c != '.' && c != 'G')
		}
	}
	return g
}

// passable is a slow judge of a straight move that shares nothing with the
// router: it tests the segment against every cell, seam and pinch. Its
// arithmetic is exact for the quarters of a metre that the tests use.
func passable(g *level.Grid, a, b point) bool {
	side := func(x, y int) float64 { return (b.x-a.x)*(float64(y)-a.y) - (b.y-a.y)*(float64(x)-a.x) }
	crosses := func(left, top, right, bottom int) bool {
		s := []float64{side(left, top), side(right, top), side(left, bottom), side(right, bottom)}
		return max(a.x, b.x) > float64(left) && min(a.x, b.x) < float64(right) &&
			max(a.y, b.y) > float64(top) && min(a.y, b.y) < float64(bottom) &&
			min(s[0], s[1], s[2], s[3]) < 0 && max(s[0], s[1], s[2], s[3]) > 0
	}
	for y := int(min(a.y, b.y)) - 2; y <= int(max(a.y, b.y))+1; y++ {
		for x := int(min(a.x, b.x)) - 2; x <= int(max(a.x, b.x))+1; x++ {
			between := (a.x-float64(x))*(b.x-float64(x))+(a.y-float64(y))*(b.y-float64(y)) < 0
			if between && side(x, y) == 0 && pinched(g, x, y) ||
				g.Solid(x, y) && (crosses(x, y, x+1, y+1) || g.Solid(x+1, y) && crosses(x, y, x+2, y+1) || g.Solid(x, y+1) && crosses(x, y, x+1, y+2)) {
				return false
			}
		}
	}
	return true
}

func pinched(g *level.Grid, x, y int) bool {
	return g.Solid(x-1, y-1) && g.Solid(x, y) || g.Solid(x-1, y) && g.Solid(x, y-1)
}

// shortest runs Dijkstra over every crossing of grid lines.
func shortest(g *level.Grid, from, to point) float64 {
	points := []point{from, to}
	for y := g.Y; y <= g.Y+g.Height; y++ {
		for x := g.X; x <= g.X+g.Width; x++ {
			if !pinched(g, x, y) {
				points = append(points, point{float64(x), float64(y)})
			}
		}
	}
	lengths, done := make([]float64, len(points)), make([]bool, len(points))
	for i := 1; i < len(points); i++ {
		lengths[i] = math.Inf(1)
	}
	for !done[1] {
		next := 1
		for i := range points {
			if !done[i] && lengths[i] < lengths[next] {
				next = i
			}
		}
		done[next] = true
		for i, p := range points {
			if l := lengths[next] + math.Hypot(p.x-points[next].x, p.y-points[next].y); l < lengths[i] && passable(g, points[next], p) {
				lengths[i] = l
			}
		}
	}
	return lengths[1]
}

// route returns a route's length, or infinity, having checked each of its legs.
func route(t *testing.T, g *level.Grid, router *nav.Router, from, to point) float64 {
	t.Helper()
	points, length, ok := router.Route(from.fixed(), to.fixed())
	if !ok {
		return math.Inf(1)
	}
	at, sum := from, 0.0
	for _, p := range points[1:] {
		next := point{p.X.Float(), p.Y.Float()}
		if !passable(g, at, next) {
			t.Fatalf("%v goes through a wall after %v", points, at)
		}
		at, sum = next, sum+math.Hypot(next.x-at.x, next.y-at.y)
	}
	if at != to || math.Abs(sum-length.Float()) > 1e-6 {
		t.Fatalf("%v is not a route to %v of length %v", points, to, length)
	}
	return length.Float()
}

func TestRoutesAreShortest(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	found := 0
	for range 120 {
		g := level.NewGrid(-4, -5, 10, 9)
		for range random.IntN(40) {
			g.SetSolid(g.X+random.IntN(g.Width), g.Y+random.IntN(g.Height), true)
		}
		onFloor := func() point {
			for {
				if x, y := g.X+random.IntN(g.Width), g.Y+random.IntN(g.Height); !g.Solid(x, y) {
					return point{float64(x) + float64(random.IntN(5))/4, float64(y) + float64(random.IntN(5))/4}
				}
			}
		}
		router := nav.NewRouter(g)
		for range 5 {
			from, to := onFloor(), onFloor()
			got, want := route(t, g, router, from, to), shortest(g, from, to)
			if got != want && math.Abs(got-want) > 1e-6 {
				t.Fatalf("from %v to %v: got %v, want %v", from, to, got, want)
			}
			if got > math.Hypot(from.x-to.x, from.y-to.y)+1e-6 && !math.IsInf(got, 1) {
				found++
			}
		}
	}
	if found < 200 {
		t.Errorf("only %d routes had to bend", found)
	}
}

func TestNoRoute(t *testing.T) {
	g := grid(".#", "#.")
	for name, to := range map[string]point{"between touching corners": {1.5, 1.5}, "into a wall": {1.5, 0.5}, "off the map": {-1e9, 0.5}} {
		if got := route(t, g, nav.NewRouter(g), point{0.5, 0.5}, to); !math.IsInf(got, 1) {
			t.Errorf("%s: found a route of %v m", name, got)
		}
	}
}

func TestArenaIsNeverLongerThanPublished(t *testing.T) {
	lines := func(name string) []string {
		data, err := os.ReadFile(sharedtest.Path(t, "data", "routes", name))
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(data), "\r", "")), "\n")
	}
	g, queries := grid(lines("arena.map")[4:]...), lines("arena.map.scen")[1:]
	router := nav.NewRouter(g)
	for _, query := range queries {
		var from, to point
		var published float64
		if _, err := fmt.Sscan(strings.Join(strings.Fields(query)[4:], " "), &from.x, &from.y, &to.x, &to.y, &published); err != nil {
			t.Fatal(err)
		}
		if got := route(t, g, router, point{from.x + 0.5, from.y + 0.5}, point{to.x + 0.5, to.y + 0.5}); got > published+1e-4 {
			t.Errorf("%s: got %v", query, got)
		}
	}
	if len(queries) != 160 {
		t.Errorf("read %d queries", len(queries))
	}
}

func BenchmarkRoute(b *testing.B) {
	for _, side := range []int{160, 512} {
		b.Run(fmt.Sprint(side), func(b *testing.B) {
			random, g := rand.New(rand.NewPCG(5, 6)), level.NewGrid(0, 0, side, side)
			for range side * side / 10 {
				g.SetSolid(1+random.IntN(side-2), 1+random.IntN(side-2), true)
			}
			for b.Loop() {
				nav.NewRouter(g).Route(point{0.5, 0.5}.fixed(), point{float64(side) - 0.5, float64(side) - 0.5}.fixed())
			}
		})
	}
}

func ExampleRouter_Route() {
	walls := level.NewGrid(0, 0, 8, 8)
	for y := range 4 {
		walls.SetSolid(3, y, true)
	}
	points, length, _ := nav.NewRouter(walls).Route(fixed.Vec2{}, fixed.Vec2{X: fixed.Int(7)})
	fmt.Println(points, length)
	// Output: [(0, 0) (3, 4) (4, 4) (7, 0)] 11
}
