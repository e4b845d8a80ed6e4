package nav

import (
	"cmp"
	"fmt"
	"slices"
)

func (b *builder) joinEdges() error {
	// The edges that leave each vertex are side by side, in order of where they lead.
	bounds, leaving := make([]int32, len(b.vertices)+1), make([]int32, len(b.edges))
	for _, from := range b.starts {
		bounds[from]++
	}
	for v := range b.vertices {
		bounds[v+1] += bounds[v]
	}
	for i, from := range slices.Backward(b.starts) {
		bounds[from]--
		leaving[bounds[from]] = int32(i)
	}
	end := func(i int32) int32 { return b.starts[b.edges[i].next] }
	for from := range b.vertices {
		edges := leaving[bounds[from]:bounds[from+1]]
		slices.SortStableFunc(edges, func(i, j int32) int { return cmp.Compare(end(i), end(j)) })
		for k := 1; k < len(edges); k++ {
			if i, j := edges[k-1], edges[k]; end(i) == end(j) {
				return fmt.Errorf("polygons %d and %d overlap at the edge from vertex %d to %d", b.edges[i].polygon, b.edges[j].polygon, from, end(i))
			}
		}
	}
	for i, from := range b.starts {
		to := end(int32(i))
		edges := leaving[bounds[to]:bounds[to+1]]
		if k, ok := slices.BinarySearchFunc(edges, from, func(j, from int32) int { return cmp.Compare(end(j), from) }); ok {
			b.edges[i].twin = edges[k]
		}
	}
	return nil
}

func (b *builder) findZones(given []Polygon) {
	var stack []int32
	for seed := range b.polygons {
		if b.polygons[seed].zone != none {
			continue
		}
		number, regions := int32(len(b.zones)), slices.Clone(given[seed].Regions)
		b.zones = append(b.zones, zone{regions: regions})
		b.polygons[seed].zone, stack = number, append(stack, int32(seed))
		for len(stack) > 0 {
			p := &b.polygons[stack[len(stack)-1]]
			stack = stack[:len(stack)-1]
			for i := p.first; i < p.end; i++ {
				e := &b.edges[i]
				if e.twin == none {
					continue
				}
				across := b.edges[e.twin].polygon
				e.gated = len(given[across].Regions) > 0
				if other := &b.polygons[across]; other.zone == none && slices.Equal(regions, given[across].Regions) {
					other.zone, stack = number, append(stack, across)
				} else if other.zone != none {
					b.addExit(number, exit{other.zone, none})
					b.addExit(other.zone, exit{number, none})
				}
			}
		}
	}
}

func (b *builder) addExit(from int32, to exit) {
	if way := (zoneExit{from, to}); from != to.zone && !b.exits[way] {
		b.exits[way], b.zones[from].exits = true, append(b.zones[from].exits, to)
	}
}

// findCorners numbers the points where floor wraps round a wall, or might round a closed region.
func (b *builder) findCorners() {
	seen := make([]bool, len(b.edges))
	var fan []int32
	// A fan that ends at walls must be followed from its clockwise end.
	for _, walled := range [...]bool{true, false} {
		for i := range b.edges {
			first := &b.edges[i]
			if seen[i] || walled && first.twin != none {
				continue
			}
			bends, hinge, wall := false, false, b.edges[first.next].at.sub(first.at)
			fan = fan[:0]
			for j := int32(i); j != none && !seen[j]; j = b.edges[b.edges[j].prev].twin {
				e := &b.edges[j]
				side := b.edges[e.prev].at.sub(e.at)
				wraps := wall.cross(side) < 0 || wall.cross(side) == 0 && wall.dot(side) > 0
				bends, hinge = bends || walled && wraps, hinge || b.polygons[e.polygon].zone != b.polygons[first.polygon].zone
				seen[j], fan = true, append(fan, j)
			}
			if bends || hinge {
				for _, j := range fan {
					b.edges[j].corner, b.edges[j].hinge = b.corners, hinge
				}
				b.corners++
			}
		}
	}
}
