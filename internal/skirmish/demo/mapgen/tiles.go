package main

import "image"

// The numbers by which a map knows the tiles of tiles.svg, then of decals.svg.
const (
	firstWall   = 1
	firstShadow = 29
	firstDecal  = 49
)

var (
	// A floor's tiles are picked at random, so a repeated one is more common.
	floorTiles = map[string][]int{
		"deck":   {17, 17, 17, 17, 17, 17, 17, 17, 18, 18, 18, 19},
		"grate":  {20},
		"hazard": {21},
		"glass":  {22},
		"stone":  {23, 23, 23, 23, 24, 24, 24, 25},
		"moss":   {26, 26, 26, 27, 27, 28},
		"planks": {41, 42},
		"basalt": {43, 43, 43, 43, 43, 43, 43, 44, 44, 44, 44, 45},
		"embers": {46},
	}
	propTiles  = map[string]int{"crate": 33, "barrel": 34, "pillar": 35, "console": 36, "bush": 37, "lantern": 38, "brazier": 39, "anvil": 40}
	decalTiles = map[string]int{
		"warm": 49, "cool": 50, "rings": 51, "pad": 52, "gear": 53, "bloom": 54,
		"fire": 55, "compass": 56, "ferry": 57, "chest": 58, "crystal": 59, "seal": 60,
	}

	north, east, south, west = image.Pt(0, -1), image.Pt(1, 0), image.Pt(0, 1), image.Pt(-1, 0)
)

func (p *plan) floorTile(cell image.Point) int {
	tiles := floorTiles[p.floors[cell]]
	if tiles == nil {
		return 0
	}
	// A hash of the cell, so that changing one room leaves the others as they were.
	h := uint32(cell.X)*0x9e3779b1 ^ uint32(cell.Y)*0x85ebca6b
	h = (h ^ h>>15) * 0xc2b2ae35
	return tiles[int(h>>16)%len(tiles)]
}

func (p *plan) shadowTile(cell image.Point) int {
	sides := p.hullSides(cell, north, west)
	// Floor at the map's edge is an exit, with the next map beyond it and no wall.
	if cell.Y == 0 {
		sides &^= 1
	}
	if cell.X == 0 {
		sides &^= 2
	}
	if p.floors[cell] == "" || sides == 0 {
		return 0
	}
	return firstShadow + sides - 1
}

func (p *plan) wallTile(cell image.Point) int {
	if !p.hull(cell) {
		return propTiles[p.props[cell]]
	}
	return firstWall + 15 - p.hullSides(cell, north, east, south, west)
}

// hullSides has a bit for each of the sides, in order, on which there is hull.
func (p *plan) hullSides(cell image.Point, sides ...image.Point) int {
	bits := 0
	for i, side := range sides {
		if p.hull(cell.Add(side)) {
			bits |= 1 << i
		}
	}
	return bits
}
