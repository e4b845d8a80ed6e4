package survey

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/draw"

	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/level"
)

// Sizes of a drawing, in pixels.
const (
	MaxSide   = 4096
	leastCell = 24 // so that names fit between places, unless MaxSide forbids
)

var (
	groundColour  = color.NRGBA{0x1c, 0x21, 0x2b, 0xff}
	missingColour = color.NRGBA{0x80, 0x8a, 0x9c, 0x60}
	wallColour    = color.NRGBA{0xff, 0x30, 0x30, 0x58}
	placeColour   = color.NRGBA{0xff, 0xe0, 0x40, 0xff}
	plateColour   = color.NRGBA{0, 0, 0, 0xb0}
)

// A canvas is an image of an area of ground.
type canvas struct {
	*image.RGBA
	origin       image.Point // in metres
	cellW, cellH float64     // pixels to a metre
}

// WritePNG draws the map with its own tiles. Over them go the walls in red, and
// each place's outline and name.
func (s *Survey) WritePNG(w io.Writer) error {
	c := s.newCanvas()
	p := newPainter(func(name string) []byte { return s.folder.Files()[name] })
	p.paint(c, s.level.Grid, s.picture)
	s.Warnings = append(s.Warnings, p.warnings...)
	for _, place := range s.level.Places {
		c.outline(place)
	}
	pen, err := newPen(c.RGBA)
	if err != nil {
		return err
	}
	for _, place := range s.level.Places {
		pen.write(place.Name, c.pixel(place.Centre.XY()).Add(image.Pt(0, 6)), plateColour)
	}
	return png.Encode(w, c.RGBA)
}

// newCanvas enlarges small tiles by a whole number, which keeps pixel art crisp.
func (s *Survey) newCanvas() *canvas {
	area := extent(&content.Bubble{Level: s.level})
	width, height := float64(max(area.Dx(), 1)), float64(max(area.Dy(), 1))
	if s.picture == nil {
		scale := min(leastCell, MaxSide/width, MaxSide/height)
		return newCanvas(area, scale, scale)
	}
	tileW, tileH := float64(s.picture.TileWidth), float64(s.picture.TileHeight)
	zoom := min(math.Ceil(leastCell/max(tileW, tileH)), MaxSide/(width*tileW), MaxSide/(height*tileH))
	return newCanvas(area, max(math.Floor(zoom*tileW), 1), max(math.Floor(zoom*tileH), 1))
}

func newCanvas(area image.Rectangle, cellW, cellH float64) *canvas {
	c := &canvas{origin: area.Min, cellW: cellW, cellH: cellH}
	c.RGBA = image.NewRGBA(c.box(area).Union(image.Rect(0, 0, 1, 1)))
	return c
}

// box returns the pixels of an area that is given in metres.
func (c *canvas) box(area image.Rectangle) image.Rectangle {
	corner := func(p image.Point) image.Point { return c.pixel(fixed.Vec2{X: fixed.Int(p.X), Y: fixed.Int(p.Y)}) }
	return image.Rectangle{corner(area.Min), corner(area.Max)}
}

func (c *canvas) pixel(p fixed.Vec2) image.Point {
	return image.Pt(int((p.X.Float()-float64(c.origin.X))*c.cellW), int((p.Y.Float()-float64(c.origin.Y))*c.cellH))
}

func (c *canvas) fill(r image.Rectangle, colour color.Color) {
	draw.Draw(c.RGBA, r, image.NewUniform(colour), image.Point{}, draw.Over)
}

func (c *canvas) outline(p level.Place) {
	c.fill(image.Rect(-3, -3, 3, 3).Add(c.pixel(p.Centre.XY())), placeColour)
	corners := p.Outline
	if corners == nil {
		corners = []fixed.Vec2{p.Min.XY(), {X: p.Max.X, Y: p.Min.Y}, p.Max.XY(), {X: p.Min.X, Y: p.Max.Y}}
	}
	for i, corner := range corners {
		c.line(c.pixel(corner), c.pixel(corners[(i+1)%len(corners)]), placeColour)
	}
}

func (c *canvas) line(from, to image.Point, colour color.Color) {
	d := to.Sub(from)
	steps := min(max(d.X, -d.X, d.Y, -d.Y), 2*MaxSide)
	for step := range steps {
		c.fill(image.Rect(-1, -1, 1, 1).Add(from.Add(d.Mul(step).Div(steps))), colour)
	}
}
