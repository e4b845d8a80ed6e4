package tiled

import (
	"cmp"
	"math"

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

func (r *reader) readObjects(list *node, l *layer) {
	for _, n := range r.Tables(list) {
		if len(r.Objects) == MaxObjects || r.points > MaxPoints {
			r.Errorf(list, "the map is past the limit of %d objects, with %d points in all", MaxObjects, MaxPoints)
			return
		}
		if !r.Full() {
			r.readObject(n, l)
		}
	}
}

func (r *reader) readObject(n *node, l *layer) {
	t := r.template(n.Get("template"))
	field := func(key string) *node { return cmp.Or(n.Get(key), t.object.Get(key)) }
	object := Object{Name: r.name(field("name")), Class: cmp.Or(r.class(n), r.class(t.object))}
	frame := Sprite{
		GID: cmp.Or(r.gid(n.Get("gid")), t.gid),
		X:   r.pixels(n.Get("x")), Y: r.pixels(n.Get("y")),
		Width: r.pixels(field("width")), Height: r.pixels(field("height")),
		Rotation: math.Mod(r.Number(field("rotation"), 0), 360),
	}
	if frame.GID != 0 {
		object.Class = cmp.Or(object.Class, r.alignTile(&frame))
		if r.Bool(field("visible"), true) {
			l.Sprites = append(l.Sprites, frame)
		}
	}
	drawn := t.object
	if n.Get("ellipse", "point", "polygon", "polyline") != nil {
		drawn = n
	}
	shape, corners := r.shape(drawn, frame)
	r.points += len(corners)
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
func (r *reader) shape(drawn *node, frame Sprite) (shape, []point) {
	var corners []point
	for _, p := range r.Tables(drawn.Get("polygon", "polyline")) {
		corners = append(corners, point{r.pixels(p.Get("x")), r.pixels(p.Get("y"))})
	}
	left, top, right, bottom := frame.Left, frame.Top, frame.Left+frame.Width, frame.Top+frame.Height
	switch {
	case len(corners) >= 3 && drawn.Get("polygon") != nil:
		return shape{Shape: level.Polygon}, corners
	case len(corners) > 0:
		return line, corners
	case r.Bool(drawn.Get("point"), false) || frame.Width == 0 && frame.Height == 0:
		return shape{Shape: level.Point}, []point{{}}
	case frame.Width == 0 || frame.Height == 0:
		return line, []point{{left, top}, {right, bottom}}
	case r.Bool(drawn.Get("ellipse"), false):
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
