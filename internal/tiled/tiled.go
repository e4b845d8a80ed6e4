// Package tiled reads orthogonal maps saved by the Tiled editor, as TMX or
// JSON, into a level for the simulation and a picture for the page.
//
// XML is first reshaped into the tree that the same map has in JSON, so one
// reader serves both. Of this module it imports fixed, level, suggest and
// userfile.
package tiled

import (
	"fmt"
	"image"

	"github.com/orrery/orrery/internal/userfile"
	"github.com/orrery/orrery/level"
)

// Limits on one map, besides those of packages level and userfile.
const (
	MaxCells    = 16 << 20 // in all tile layers together
	MaxLayers   = 1024
	MaxTilesets = 1024
	MaxTiles    = 1 << 16 // that have an image of their own
	MaxObjects  = 1 << 16
	MaxPoints   = 1 << 20 // of all objects and templates together
	MaxPixels   = 1 << 15 // the side of a tile or an image
)

// A Map is a map file with its tilesets and templates applied.
type Map struct {
	File    string
	Objects []Object // named or not, in the file's order
	// Warnings are about images that cannot be had. The map plays without them.
	Warnings []*userfile.Mistake

	picture Picture // with no layers
	layers  []layer
	size    Size
}

// A layer is a Layer with what only the reader needs.
type layer struct {
	Layer
	tiles   bool     // it is a tile layer
	visible bool     // with all its groups
	names   []string // its groups', outermost first, and then its own
	path    string   // those names, joined by slashes
}

type node = userfile.Node

// A reader holds what is known while one map is read.
type reader struct {
	userfile.Report
	*Map
	*Loader
	infinite   bool
	tilesets   []*tileset          // in order of first id
	listed     map[string]*tileset // those of them that are files; nil for one with a mistake
	templates  map[string]draft
	layerCount int
}

func (r *reader) readMap(root *node) {
	if orientation := root.Get("orientation"); r.Text(orientation, "orthogonal") != "orthogonal" {
		r.Errorf(orientation, "the orientation %s is not supported: only orthogonal maps are", quote(orientation.Text))
		return
	}
	p := &r.picture
	p.TileWidth = r.Int(r.need(root, "the map", "tilewidth"), 1, 1, MaxPixels)
	p.TileHeight = r.Int(r.need(root, "the map", "tileheight"), 1, 1, MaxPixels)
	p.Background = cssColour(r.Text(root.Get("backgroundcolor"), ""))
	bounds := image.Rectangle{}
	if r.infinite = r.Bool(root.Get("infinite"), false); !r.infinite {
		bounds.Max.X = r.Int(r.need(root, "the map", "width"), 1, 1, level.MaxSide)
		bounds.Max.Y = r.Int(r.need(root, "the map", "height"), 1, 1, level.MaxSide)
	}
	p.Width, p.Height = bounds.Dx(), bounds.Dy()
	if r.Count() > 0 {
		return
	}
	r.readTilesets(root.Get("tilesets"))
	r.readLayers(root.Get("layers"), layer{visible: true, Layer: Layer{Opacity: 1}})
	if r.infinite {
		bounds = r.usedBounds()
	}
	if err := checkBounds(bounds); err != nil {
		r.Errorf(root, "the map %v", err)
	}
	p.X, p.Y, p.Width, p.Height = bounds.Min.X, bounds.Min.Y, bounds.Dx(), bounds.Dy()
	p.Tilesets = make([]Tileset, len(r.tilesets))
	for i, set := range r.tilesets {
		p.Tilesets[i] = set.Tileset
	}
}

// usedBounds returns the cells of an infinite map that hold chunks or places.
func (r *reader) usedBounds() (bounds image.Rectangle) {
	for _, l := range r.layers {
		bounds = bounds.Union(l.bounds().Add(r.shift(l)))
	}
	for _, object := range r.Objects {
		if object.Name != "" {
			x, y := object.place.Centre.X.Floor(), object.place.Centre.Y.Floor()
			bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	return bounds
}

// need returns a field that must be present.
func (r *reader) need(n *node, owner, key string) *node {
	field := n.Get(key)
	if field == nil {
		r.Errorf(n, "%s has no %q", owner, key)
	}
	return field
}

// name reads a name or class.
func (r *reader) name(n *node) string {
	if n != nil && len(n.Text) > level.MaxName {
		r.Errorf(n, "the %s %s… is longer than the limit of %d bytes", n.Key, quote(n.Text), level.MaxName)
		return ""
	}
	return r.Text(n, "")
}

// quote puts the start of a user's text in a message.
func quote(text string) string { return fmt.Sprintf("%.60q", text) }
