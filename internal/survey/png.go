package survey

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	subpixel "golang.org/x/image/math/fixed"

	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/level"
)

// Sizes of a drawing, in pixels.
const (
	MaxSide   = 4096
	leastCell = 24 // so that names fit between places, unless MaxSide forbids
	labelSize = 13
)

var (
	groundColour  = color.NRGBA{0x1c, 0x21, 0x2b, 0xff}
	missingColour = color.NRGBA{0x80, 0x8a, 0x9c, 0x60}
	wallColour    = color.NRGBA{0xff, 0x30, 0x30, 0x58}
	placeColour   = color.NRGBA{0xff, 0xe0, 0x40, 0xff}
	plateColour   = color.NRGBA{0, 0, 0, 0xb0}
)

// A canvas is an image of a grid's bounds.
type canvas struct {
	*image.RGBA
	grid         *level.Grid
	cellW, cellH int // pixels to a metre
}

// WritePNG draws the map with its own tiles. Over them go the walls in red, and
// each place's outline and name.
func (s *Survey) WritePNG(w io.Writer) error {
	c := newCanvas(s.level.Grid, s.picture.TileWidth, s.picture.TileHeight)
	c.fill(c.Rect, groundColour)
	(&painter{canvas: c, survey: s, images: map[string]image.Image{}}).paint()
	for y := c.grid.Y; y < c.grid.Y+c.grid.Height; y++ {
		for x := c.grid.X; x < c.grid.X+c.grid.Width; x++ {
			if c.grid.Solid(x, y) {
				c.fill(c.cell(x, y), wallColour)
			}
		}
	}
	for _, place := range s.level.Places {
		c.outline(place)
	}
	if err := c.label(s.level.Places); err != nil {
		return err
	}
	return png.Encode(w, c.RGBA)
}

// newCanvas enlarges small tiles by a whole number, which keeps pixel art crisp.
func newCanvas(g *level.Grid, tileW, tileH int) *canvas {
	width, height := max(g.Width, 1), max(g.Height, 1)
	zoom := math.Ceil(leastCell / float64(max(tileW, tileH)))
	zoom = min(zoom, MaxSide/float64(width*tileW), MaxSide/float64(height*tileH))
	c := &canvas{grid: g, cellW: max(int(zoom*float64(tileW)), 1), cellH: max(int(zoom*float64(tileH)), 1)}
	c.RGBA = image.NewRGBA(image.Rect(0, 0, width*c.cellW, height*c.cellH))
	return c
}

func (c *canvas) cell(x, y int) image.Rectangle {
	return image.Rect(0, 0, c.cellW, c.cellH).Add(image.Pt((x-c.grid.X)*c.cellW, (y-c.grid.Y)*c.cellH))
}

func (c *canvas) pixel(p fixed.Vec2) image.Point {
	return image.Pt(((p.X - fixed.Int(c.grid.X)).Mul(fixed.Int(c.cellW))).Floor(), ((p.Y - fixed.Int(c.grid.Y)).Mul(fixed.Int(c.cellH))).Floor())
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
		from := c.pixel(corner)
		d := c.pixel(corners[(i+1)%len(corners)]).Sub(from)
		steps := min(max(d.X, -d.X, d.Y, -d.Y), 2*MaxSide)
		for step := range steps {
			c.fill(image.Rect(-1, -1, 1, 1).Add(from.Add(d.Mul(step).Div(steps))), placeColour)
		}
	}
}

func (c *canvas) label(places []level.Place) error {
	typeface, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		return err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: labelSize, DPI: 72, Hinting: font.HintingFull})
	if err != nil {
		return err
	}
	pen := font.Drawer{Dst: c.RGBA, Src: image.White, Face: face}
	for _, p := range places {
		size := image.Pt(pen.MeasureString(p.Name).Ceil()+6, labelSize+4)
		at := c.pixel(p.Centre.XY()).Add(image.Pt(-size.X/2, 6))
		at = image.Pt(max(min(at.X, c.Rect.Max.X-size.X), 0), max(min(at.Y, c.Rect.Max.Y-size.Y), 0))
		c.fill(image.Rectangle{at, at.Add(size)}, plateColour)
		pen.Dot = subpixel.P(at.X+3, at.Y+labelSize)
		pen.DrawString(p.Name)
	}
	return face.Close()
}
