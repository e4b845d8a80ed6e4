package tiled

import (
	"encoding/hex"
	"math"
	"slices"
	"sort"
	"strings"
)

// A tile id's top bits say how the tile is turned. The diagonal flip, which
// swaps x and y, is applied first.
const (
	FlipHorizontal uint32 = 1 << 31
	FlipVertical   uint32 = 1 << 30
	FlipDiagonal   uint32 = 1 << 29
	// IDMask keeps the id itself. Bit 28 is for hexagonal maps, and may be left over in others.
	IDMask uint32 = 1<<28 - 1
)

// A Picture is all that is needed to draw a map. Images are named from the root
// of the game's folder; one that could not be had is "".
type Picture struct {
	TileWidth  int       `json:"tileWidth"` // pixels to a metre
	TileHeight int       `json:"tileHeight"`
	X          int       `json:"x"` // the bounds in cells, as in the level's grid
	Y          int       `json:"y"`
	Width      int       `json:"width"`
	Height     int       `json:"height"`
	Background string    `json:"background,omitempty"` // #rrggbb or #rrggbbaa
	Layers     []Layer   `json:"layers"`               // those that show something, bottom first
	Tilesets   []Tileset `json:"tilesets"`             // in order of FirstGID
}

// A Layer holds one of cells, sprites or an image. Its opacity and offset
// include those of its groups.
type Layer struct {
	Name    string  `json:"name"`
	Solid   bool    `json:"solid"`
	Opacity float64 `json:"opacity"`
	OffsetX float64 `json:"offsetX"` // in pixels
	OffsetY float64 `json:"offsetY"`

	X      int `json:"x"` // the bounds of GIDs, in cells
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
	// GIDs are tile ids with their flags, row by row; 0 is an empty cell. A
	// tile is drawn at its own size, from its cell's bottom left corner.
	GIDs []uint32 `json:"gids,omitempty"`

	Sprites []Sprite `json:"sprites,omitempty"` // in the order that they are drawn
	Image   string   `json:"image,omitempty"`
}

// A Sprite is a tile placed freely, in pixels. To draw it, move to (X, Y), turn
// by Rotation, and stretch the tile over the rectangle at (Left, Top).
type Sprite struct {
	GID      uint32  `json:"gid"`
	X        float64 `json:"x"`
	Y        float64 `json:"y"`
	Rotation float64 `json:"rotation"` // in degrees, clockwise
	Left     float64 `json:"left"`
	Top      float64 `json:"top"`
	Width    float64 `json:"width"`
	Height   float64 `json:"height"`
}

// A Tileset cuts one image into tiles, or has an image for each tile.
type Tileset struct {
	FirstGID   uint32          `json:"firstGid"`
	Image      string          `json:"image,omitempty"`
	Columns    int             `json:"columns"`
	TileWidth  int             `json:"tileWidth"`
	TileHeight int             `json:"tileHeight"`
	Margin     int             `json:"margin"`
	Spacing    int             `json:"spacing"`
	OffsetX    int             `json:"offsetX"` // added wherever a tile is drawn
	OffsetY    int             `json:"offsetY"`
	Tiles      map[uint32]Tile `json:"tiles,omitempty"` // by id less FirstGID
}

// A Tile is a rectangle of an image.
type Tile struct {
	Image  string `json:"image,omitempty"`
	X      int    `json:"x"`
	Y      int    `json:"y"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

// Tile returns what to draw for a tile id, and its tileset. The tile has no
// Image if there is nothing to draw.
func (p *Picture) Tile(gid uint32) (Tile, *Tileset) {
	i := sort.Search(len(p.Tilesets), func(i int) bool { return p.Tilesets[i].FirstGID > gid&IDMask })
	if i == 0 {
		return Tile{}, nil
	}
	set := &p.Tilesets[i-1]
	id := gid&IDMask - set.FirstGID
	if tile, ok := set.Tiles[id]; ok {
		return tile, set
	}
	return Tile{
		Image: set.Image, Width: set.TileWidth, Height: set.TileHeight,
		X: set.Margin + int(id)%set.Columns*(set.TileWidth+set.Spacing),
		Y: set.Margin + int(id)/set.Columns*(set.TileHeight+set.Spacing),
	}, set
}

// Coats returns how many times over the map's tiles, sprites and images would cover it, at the
// most. Drawing takes time in proportion, and a few bytes can ask for a huge tile in every cell.
func (p *Picture) Coats() int {
	side := int64(max(p.Width*p.TileWidth, p.Height*p.TileHeight))
	whole := max(int64(p.Width*p.TileWidth)*int64(p.Height*p.TileHeight), 1)
	var coats, rest int64
	cover := func(width, height int64) {
		if rest += min(min(width, side)*min(height, side), whole); rest >= whole {
			coats, rest = coats+1, rest-whole
		}
	}
	for _, l := range p.Layers {
		if l.Image != "" {
			coats++
		}
		for _, gid := range l.GIDs {
			if gid&IDMask != 0 {
				tile, _ := p.Tile(gid)
				cover(int64(max(tile.Width, p.TileWidth)), int64(max(tile.Height, p.TileHeight)))
			}
		}
		for _, s := range l.Sprites {
			cover(int64(math.Ceil(math.Abs(s.Width))), int64(math.Ceil(math.Abs(s.Height))))
		}
	}
	return int(coats)
}

// Images lists the image files that the picture uses, sorted.
func (p *Picture) Images() []string {
	names := []string{""}
	for _, l := range p.Layers {
		names = append(names, l.Image)
	}
	for _, set := range p.Tilesets {
		names = append(names, set.Image)
		for _, tile := range set.Tiles {
			names = append(names, tile.Image)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)[1:]
}

// cssColour turns Tiled's #AARRGGBB or #RRGGBB into CSS, and anything else into "".
func cssColour(colour string) string {
	b, err := hex.DecodeString(strings.TrimPrefix(colour, "#"))
	if err != nil || len(b) != 3 && len(b) != 4 {
		return ""
	}
	if len(b) == 4 {
		b = append(b[1:], b[0])
	}
	return "#" + hex.EncodeToString(b)
}
