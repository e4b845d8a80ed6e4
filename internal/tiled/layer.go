package tiled

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/orrery/orrery/level"
)

// readLayers flattens the layers of a group, in the order that they are drawn.
func (r *reader) readLayers(list *node, group layer) {
	for _, n := range r.Tables(list) {
		if r.layerCount++; r.layerCount > MaxLayers {
			r.Errorf(list, "the map has more than the limit of %d layers", MaxLayers)
			return
		}
		l := layer{visible: r.Bool(n.Get("visible"), true) && group.visible}
		l.Name = r.name(n.Get("name"))
		l.names = append(slices.Clip(group.names), l.Name)
		l.path = strings.Join(l.names, "/")
		l.Opacity = group.Opacity * min(max(r.Number(n.Get("opacity"), 1), 0), 1)
		l.OffsetX = group.OffsetX + r.pixels(n.Get("offsetx"))
		l.OffsetY = group.OffsetY + r.pixels(n.Get("offsety"))
		switch r.Text(r.need(n, "layer "+quote(l.Name), "type"), "") {
		case "group":
			r.readLayers(n.Get("layers"), l)
			continue
		case "tilelayer":
			l.tiles = true
			if err := r.readTiles(n, &l); err != nil {
				r.Errorf(n, "layer %s %v", quote(l.Name), err)
			}
		case "objectgroup":
			r.readObjects(n.Get("objects"), &l)
			if r.Text(n.Get("draworder"), "topdown") == "topdown" {
				slices.SortStableFunc(l.Sprites, func(a, b Sprite) int { return cmp.Compare(a.Y, b.Y) })
			}
		case "imagelayer":
			l.Image = r.image(n.Get("image"))
		}
		r.layers = append(r.layers, l)
	}
}

// pixels reads a position or a size.
func (r *reader) pixels(n *node) float64 {
	value := r.Number(n, 0)
	if math.Abs(value) > level.MaxCoordinate*float64(max(r.picture.TileWidth, r.picture.TileHeight)) {
		r.Wrong(n, fmt.Sprintf("within %d tiles of zero", level.MaxCoordinate))
		return 0
	}
	return value
}

// A chunk is a rectangle of cells that is encoded on its own.
type chunk struct {
	bounds image.Rectangle
	data   *node
}

// readTiles fills in a tile layer. Its error continues the words "layer NAME".
func (r *reader) readTiles(n *node, l *layer) error {
	before := r.Count()
	chunks := r.chunks(n)
	encoding, compression := r.Text(n.Get("encoding"), ""), r.Text(n.Get("compression"), "")
	if r.Count() > before {
		return nil
	}
	var bounds image.Rectangle
	encoded := 0
	for _, c := range chunks {
		bounds = bounds.Union(c.bounds)
		encoded = min(encoded+c.bounds.Dx()*c.bounds.Dy(), MaxCells+1)
	}
	if err := checkBounds(bounds); err != nil {
		return err
	}
	// Chunks may overlap or lie apart, so either the work or the memory is the greater.
	cost := max(encoded, bounds.Dx()*bounds.Dy())
	if r.size.Cells+cost > r.each.Cells {
		return fmt.Errorf("takes the map past the limit of %d cells in all its layers", r.each.Cells)
	}
	r.size.Cells += cost
	gids := make([]uint32, bounds.Dx()*bounds.Dy())
	for _, c := range chunks {
		width := c.bounds.Dx()
		cells, err := r.decode(c.data, encoding, compression, width*c.bounds.Dy())
		if err != nil && n.Get("chunks") != nil {
			return fmt.Errorf("has a chunk at %v that %w", c.bounds.Min, err)
		} else if err != nil {
			return err
		}
		at := c.bounds.Min.Sub(bounds.Min)
		for y := range c.bounds.Dy() {
			copy(gids[(at.Y+y)*bounds.Dx()+at.X:], cells[y*width:][:width])
		}
	}
	l.X, l.Y, l.Width, l.Height, l.GIDs = bounds.Min.X, bounds.Min.Y, bounds.Dx(), bounds.Dy(), gids
	return nil
}

func (r *reader) chunks(n *node) (chunks []chunk) {
	if n.Get("chunks") == nil {
		if r.infinite && isBlank(n.Get("data")) {
			return nil
		}
		width := r.Int(n.Get("width"), r.picture.Width, 1, level.MaxSide)
		height := r.Int(n.Get("height"), r.picture.Height, 1, level.MaxSide)
		return []chunk{{image.Rect(0, 0, width, height), n.Get("data")}}
	}
	for _, c := range r.Tables(n.Get("chunks")) {
		x := r.Int(c.Get("x"), 0, -level.MaxCoordinate, level.MaxCoordinate)
		y := r.Int(c.Get("y"), 0, -level.MaxCoordinate, level.MaxCoordinate)
		width := r.Int(r.need(c, "the chunk", "width"), 1, 1, level.MaxSide)
		height := r.Int(r.need(c, "the chunk", "height"), 1, 1, level.MaxSide)
		chunks = append(chunks, chunk{image.Rect(x, y, x+width, y+height), c.Get("data")})
	}
	return chunks
}

// checkBounds says, after a subject, why no grid can have these bounds.
func checkBounds(b image.Rectangle) error {
	const far = level.MaxCoordinate
	if b.Dx() > level.MaxSide || b.Dy() > level.MaxSide || b.Dx()*b.Dy() > level.MaxCells {
		return fmt.Errorf("spans %d by %d cells, from %v to %v: the limit is %d a side and %d in all",
			b.Dx(), b.Dy(), b.Min, b.Max, level.MaxSide, level.MaxCells)
	}
	if !b.In(image.Rect(-far, -far, far, far)) {
		return fmt.Errorf("reaches past the limit of %d cells from the origin", far)
	}
	return nil
}

func (l *layer) bounds() image.Rectangle { return image.Rect(l.X, l.Y, l.X+l.Width, l.Y+l.Height) }

// shift returns a layer's offset to the nearest cell.
func (m *Map) shift(l layer) image.Point {
	return image.Pt(int(math.Round(l.OffsetX/float64(m.picture.TileWidth))), int(math.Round(l.OffsetY/float64(m.picture.TileHeight))))
}
