package tiled

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/orrery/orrery/internal/userfile"
)

// A tileset is a Tileset with what only objects need.
type tileset struct {
	Tileset
	ids     uint32            // how many ids it takes up
	anchor  [2]float64        // where an object's position is in its tile, from 0 to 1
	classes map[uint32]string // that objects inherit from their tiles
}

var anchors = map[string][2]float64{
	"topleft": {0, 0}, "top": {0.5, 0}, "topright": {1, 0},
	"left": {0, 0.5}, "center": {0.5, 0.5}, "right": {1, 0.5},
	"bottomleft": {0, 1}, "bottom": {0.5, 1}, "bottomright": {1, 1},
	"unspecified": {0, 1},
}

// imageTypes are what browsers draw. Only these are sent to players, so that a
// map cannot publish some other file by calling it an image.
var imageTypes = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg"}

func (r *reader) readTilesets(list *node) {
	tables := r.Tables(list)
	for _, n := range tables[:min(len(tables), MaxTilesets+1)] {
		r.addTileset(n, uint32(r.Int(n.Get("firstgid"), 1, 1, int(IDMask))))
	}
	slices.SortStableFunc(r.tilesets, func(a, b *tileset) int { return cmp.Compare(a.FirstGID, b.FirstGID) })
}

// addTileset reads a tileset that is embedded in n or named by it. It returns
// nil after a mistake.
func (r *reader) addTileset(n *node, firstGID uint32) *tileset {
	if len(r.tilesets) == MaxTilesets {
		r.Errorf(n, "the map has more than the limit of %d tilesets", MaxTilesets)
		return nil
	}
	var set *tileset
	if source := n.Get("source"); source == nil {
		set = r.readTileset(n)
	} else if set = r.externalTileset(source); set == nil {
		return nil
	}
	if r.size.Tiles+len(set.Tiles) > r.each.Tiles {
		r.Errorf(n, "the map's tilesets are past the limit of %d tiles with an image of their own", r.each.Tiles)
		return nil
	}
	r.size.Tiles += len(set.Tiles)
	set.FirstGID = firstGID
	r.tilesets = append(r.tilesets, set)
	return set
}

// A tilesetKey has all that a tileset takes from its map, which is the size of tiles that give none.
type tilesetKey struct {
	file          string
	width, height int
}

// externalTileset returns a copy for the map to number, or nil after a mistake.
func (r *reader) externalTileset(source *node) *tileset {
	name, ok := r.Path(source)
	first, seen := r.listed[name]
	if !ok || seen && first == nil {
		return nil
	}
	key := tilesetKey{name, r.picture.TileWidth, r.picture.TileHeight}
	if r.shared[key] == nil {
		if r.shared[key] = r.tilesetFile(source, name); r.shared[key] == nil {
			r.listed[name] = nil
			return nil
		}
	}
	set := *r.shared[key]
	r.listed[name] = cmp.Or(first, &set)
	return &set
}

func (r *reader) tilesetFile(source *node, name string) *tileset {
	before := r.Count()
	switch root, err := r.parse(name, "tileset"); {
	case err != nil:
		r.Include(source, err)
	case root.Get("source") != nil:
		r.Errorf(root, "a tileset file cannot refer to another tileset")
	default:
		if set := r.readTileset(root); r.Count() == before {
			return set
		}
	}
	return nil
}

func (r *reader) readTileset(n *node) *tileset {
	size := func(n *node, otherwise int) int { return r.Int(n, otherwise, 0, MaxPixels) }
	set := &tileset{classes: map[uint32]string{}, Tileset: Tileset{
		Image:      r.image(n.Get("image")),
		TileWidth:  cmp.Or(size(n.Get("tilewidth"), 0), r.picture.TileWidth),
		TileHeight: cmp.Or(size(n.Get("tileheight"), 0), r.picture.TileHeight),
		Columns:    size(n.Get("columns"), 0),
		Margin:     size(n.Get("margin"), 0),
		Spacing:    size(n.Get("spacing"), 0),
		OffsetX:    r.Int(n.Get("tileoffset").Get("x"), 0, -MaxPixels, MaxPixels),
		OffsetY:    r.Int(n.Get("tileoffset").Get("y"), 0, -MaxPixels, MaxPixels),
	}}
	fit := func(pixels *node, tile int) int {
		return max((size(pixels, 0)-set.Margin+set.Spacing)/(tile+set.Spacing), 1)
	}
	set.Columns = cmp.Or(set.Columns, fit(n.Get("imagewidth"), set.TileWidth))
	set.ids = uint32(r.Int(n.Get("tilecount"), set.Columns*fit(n.Get("imageheight"), set.TileHeight), 0, int(IDMask)))
	var known bool
	if set.anchor, known = anchors[r.Text(n.Get("objectalignment"), "unspecified")]; !known {
		r.Wrong(n.Get("objectalignment"), "a corner, a side or center")
	}
	tiles := n.Get("tiles")
	if tiles.Is(userfile.Table) { // before Tiled 1.2, JSON keyed them by id
		for _, tile := range tiles.Items {
			r.readTile(set, tile, &node{File: tile.File, Line: tile.Line, Key: "id", Text: tile.Key})
		}
		return set
	}
	for _, tile := range r.Tables(tiles) {
		r.readTile(set, tile, tile.Get("id"))
	}
	return set
}

func (r *reader) readTile(set *tileset, n, idNode *node) {
	id := uint32(r.Int(idNode, 0, 0, int(IDMask)))
	set.ids = max(set.ids, id+1)
	if class := r.class(n); class != "" {
		set.classes[id] = class
	}
	if n.Get("image") == nil {
		return
	}
	size := func(keys ...string) int { return r.Int(n.Get(keys...), 0, 0, MaxPixels) }
	if set.Tiles == nil {
		set.Tiles = map[uint32]Tile{}
	}
	set.Tiles[id] = Tile{
		Image: r.image(n.Get("image")), X: size("x"), Y: size("y"),
		Width:  cmp.Or(size("width", "imagewidth"), set.TileWidth),
		Height: cmp.Or(size("height", "imageheight"), set.TileHeight),
	}
}

// class reads what Tiled 1.9 calls class, and other versions type.
func (r *reader) class(n *node) string {
	return cmp.Or(r.name(n.Get("class")), r.name(n.Get("type")))
}

// image returns the name of an image, or warns and returns "" if it cannot be had.
func (r *reader) image(n *node) string {
	written := r.Text(n, "")
	if written == "" {
		return ""
	}
	name, err := userfile.Resolve(n.File, written)
	if err == nil && !slices.Contains(imageTypes, strings.ToLower(path.Ext(name))) {
		r.Warnf(n, "the image %s will not be drawn: it is none of %s", quote(written), strings.Join(imageTypes, " "))
		return ""
	}
	// Past a page of warnings, stop searching the disk for images one by one.
	if len(r.Report.Warnings) == userfile.MaxMistakes {
		return ""
	}
	if err == nil {
		_, err = r.folder.Read(name)
	}
	if err != nil {
		r.Warnf(n, "an image will not be drawn: %v", err)
		return ""
	}
	return name
}

// tilesetOf returns the tileset that a tile id belongs to, or nil.
func (r *reader) tilesetOf(gid uint32) *tileset {
	i := sort.Search(len(r.tilesets), func(i int) bool { return r.tilesets[i].FirstGID > gid&IDMask })
	if i == 0 {
		return nil
	}
	return r.tilesets[i-1]
}
