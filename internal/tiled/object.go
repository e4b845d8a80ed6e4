package tiled

import (
	"cmp"
	"math"
	"slices"

	"github.com/orrery/orrery/level"
)

// An Object is anything in an object layer.
type Object struct {
	Name  string  `json:"name"`
	Class string  `json:"class"`
	X     float64 `json:"x"` // of its centre, in metres
	Y     float64 `json:"y"`

	place level.Place
}

// A draft is the part of an object that can come from a template.
type draft struct {
	name, class             string
	gid                     uint32 // by the map's numbering
	width, height, rotation float64
	hidden                  bool

	ellipse, point, polygon bool
	corners                 []point // of a polygon or a polyline
}

// readDraft returns a draft with what an object gives in place of its own.
func (r *reader) readDraft(n *node, d draft) draft {
	if name := n.Get("name"); name != nil {
		d.name = r.name(name)
	}
	if width := n.Get("width"); width != nil {
		d.width = r.pixels(width)
	}
	if height := n.Get("height"); height != nil {
		d.height = r.pixels(height)
	}
	d.class, d.gid = cmp.Or(r.class(n), d.class), cmp.Or(r.gid(n.Get("gid")), d.gid)
	d.rotation, d.hidden = math.Mod(r.Number(n.Get("rotation"), d.rotation), 360), !r.Bool(n.Get("visible"), !d.hidden)
	if n.Get("ellipse", "point", "polygon", "polyline") == nil {
		return d
	}
	d.ellipse, d.point, d.polygon, d.corners = r.Bool(n.Get("ellipse"), false), r.Bool(n.Get("point"), false), n.Get("polygon") != nil, nil
	for _, p := range r.Tables(n.Get("polygon", "polyline")) {
		d.corners = append(d.corners, point{r.pixels(p.Get("x")), r.pixels(p.Get("y"))})
	}
	return d
}

func (r *reader) readObjects(list *node, l *layer) {
	for _, n := range r.Tables(list) {
		if r.Full() {
			return
		}
		if r.size.Points <= r.each.Points {
			r.readObject(n, l)
		}
		if len(r.Objects) > MaxObjects || r.size.Points > r.each.Points {
			r.Errorf(list, "the map is past the limit of %d objects, with %d points in all", MaxObjects, r.each.Points)
			return
		}
	}
}

func (r *reader) readObject(n *node, l *layer) {
	d := r.readDraft(n, r.template(n.Get("template")))
	object := Object{Name: d.name, Class: d.class}
	frame := Sprite{GID: d.gid, X: r.pixels(n.Get("x")), Y: r.pixels(n.Get("y")), Width: d.width, Height: d.height, Rotation: d.rotation}
	if frame.GID != 0 {
		object.Class = cmp.Or(object.Class, r.alignTile(&frame))
		if !d.hidden {
			l.Sprites = append(l.Sprites, frame)
		}
	}

	shape, corners := d.shape(frame)
	r.size.Points += len(corners)
	to := newTransform(frame, l.Layer, &r.picture)
	low, high := extent(corners)
	centre := to.metres(point{(low.x + high.x) / 2, (low.y + high.y) / 2})
	for i := range corners {
		corners[i] = to.metres(corners[i])
	}
	if low, high = extent(corners); max(-low.x, -low.y, high.x, high.y) >= level.MaxCoordinate-1 {
		r.Errorf(n, "the object reaches past the limit of %d tiles from the origin", level.MaxCoordinate)
		return
	}
	object.X, object.Y = math.Round(centre.x*1e6)/1e6, math.Round(centre.y*1e6)/1e6
	object.place = newPlace(shape, centre, corners, math.Mod(frame.Rotation, 90) != 0)
	object.place.Name, object.place.Class = object.Name, object.Class
	r.Objects = append(r.Objects, object)
}

// alignTile gives a tile object its size and its place around its position,
// and returns the tile's class.
func (r *reader) alignTile(s *Sprite) (class string) {
	width, height, anchor := r.picture.TileWidth, r.picture.TileHeight, anchors["unspecified"]
	if set := r.tilesetOf(s.GID); set != nil {
		id := s.GID&IDMask - set.FirstGID
		width, height = cmp.Or(set.Tiles[id].Width, set.TileWidth), cmp.Or(set.Tiles[id].Height, set.TileHeight)
		anchor, class = set.anchor, set.classes[id]
	}
	s.Width, s.Height = cmp.Or(s.Width, float64(width)), cmp.Or(s.Height, float64(height))
	s.Left, s.Top = 0-float64(anchor[0]*s.Width), 0-float64(anchor[1]*s.Height)
	return class
}

// ellipseCorners keeps an ellipse's outline within 0.5% of its radius.
const ellipseCorners = 32

// shape returns an object's corners, in pixels from its position, before rotation.
func (d *draft) shape(frame Sprite) (shape, []point) {
	corners := slices.Clone(d.corners)
	left, top, right, bottom := frame.Left, frame.Top, frame.Left+frame.Width, frame.Top+frame.Height
	switch {
	case len(corners) >= 3 && d.polygon:
		return shape{Shape: level.Polygon}, corners
	case len(corners) > 0:
		return line, corners
	case d.point || frame.Width == 0 && frame.Height == 0:
		return shape{Shape: level.Point}, []point{{}}
	case frame.Width == 0 || frame.Height == 0:
		return line, []point{{left, top}, {right, bottom}}
	case d.ellipse:
		for i := range ellipseCorners {
			sin, cos := sinCos(float64(i) * 360 / ellipseCorners)
			corners = append(corners, point{(1 + cos) * frame.Width / 2, (1 + sin) * frame.Height / 2})
		}
		return shape{Shape: level.Ellipse}, corners
	}
	return shape{Shape: level.Box}, []point{{left, top}, {right, top}, {right, bottom}, {left, bottom}}
}

type shape struct {
	level.Shape
	open bool // it encloses nothing
}

var line = shape{Shape: level.Box, open: true}

func newPlace(s shape, centre point, corners []point, tilted bool) level.Place {
	low, high := extent(corners)
	if s.open { // a line stands for its bounds, made thick enough to stand in
		low = point{min(low.x, centre.x-0.5), min(low.y, centre.y-0.5)}
		high = point{max(high.x, centre.x+0.5), max(high.y, centre.y+0.5)}
	}
	place := level.Place{Shape: s.Shape, Centre: centre.fixed(), Min: low.fixed(), Max: high.fixed()}
	if s.Shape == level.Ellipse || s.Shape == level.Polygon || s.Shape == level.Box && tilted && !s.open {
		for _, corner := range corners {
			place.Outline = append(place.Outline, corner.fixed().XY())
		}
	}
	return place
}
