package survey

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"image"
	"image/color"
	_ "image/gif"  // a tileset may be any image that a browser draws
	_ "image/jpeg" // likewise
	"math"
	"strings"

	_ "golang.org/x/image/bmp" // likewise
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	_ "golang.org/x/image/webp" // likewise

	"github.com/orrery/orrery/internal/tiled"
	"github.com/orrery/orrery/level"
)

// Limits on one drawing.
const (
	MaxImagePixels = 64 << 20 // decoded, in all its images
	MaxCoats       = 256      // times over that a map's tiles and sprites cover it
)

// A painter draws maps, and decodes each of their images once.
type painter struct {
	*canvas
	picture *tiled.Picture

	read     func(name string) []byte
	warnings []string
	images   map[string]image.Image // nil for one that cannot be decoded
	pixels   int

	toCanvas f64.Aff3 // from the pixels of the layer being drawn
	options  draw.Options
}

func newPainter(read func(name string) []byte) *painter {
	return &painter{read: read, images: map[string]image.Image{}}
}

// paint fills a canvas with a map and its walls, or with bare ground if there is no picture.
func (p *painter) paint(c *canvas, grid *level.Grid, picture *tiled.Picture) {
	p.canvas, p.picture = c, picture
	if p.fill(p.Rect, groundColour); picture == nil {
		return
	}
	if coats := picture.Coats(); coats > MaxCoats {
		p.warnings = append(p.warnings, fmt.Sprintf("the tiles are not drawn: they cover the map %d times over, and the limit is %d", coats, MaxCoats))
	} else {
		p.layers()
	}
	for y := grid.Y; y < grid.Y+grid.Height; y++ {
		for x := grid.X; x < grid.X+grid.Width; x++ {
			if grid.Solid(x, y) {
				p.fill(p.box(image.Rect(x, y, x+1, y+1)), wallColour)
			}
		}
	}
}

func (p *painter) layers() {
	picture := p.picture
	if b, _ := hex.DecodeString(strings.TrimPrefix(picture.Background, "#") + "ff"); len(b) >= 4 {
		p.fill(p.Rect, color.NRGBA{b[0], b[1], b[2], b[3]})
	}
	tileW, tileH := float64(picture.TileWidth), float64(picture.TileHeight)
	for _, l := range picture.Layers {
		p.toCanvas = chain(
			move(l.OffsetX-float64(picture.X)*tileW, l.OffsetY-float64(picture.Y)*tileH),
			stretch(p.cellW/tileW, p.cellH/tileH))
		p.options.SrcMask = nil
		if l.Opacity < 1 {
			p.options.SrcMask = image.NewUniform(color.Alpha{uint8(l.Opacity * 255)})
		}
		if source := p.image(l.Image); source != nil {
			draw.NearestNeighbor.Transform(p.RGBA, p.toCanvas, source, source.Bounds(), draw.Over, &p.options)
		}
		for i, gid := range l.GIDs {
			if gid&tiled.IDMask != 0 {
				p.cellTile(gid, float64(l.X+i%l.Width)*tileW, float64(l.Y+i/l.Width+1)*tileH)
			}
		}
		for _, sprite := range l.Sprites {
			p.sprite(sprite)
		}
	}
}

// cellTile draws a tile at its own size, from a cell's bottom left corner.
func (p *painter) cellTile(gid uint32, left, bottom float64) {
	width, height := p.picture.TileWidth, p.picture.TileHeight
	if tile, set := p.picture.Tile(gid); set != nil {
		width, height = tile.Width, tile.Height
	}
	if gid&tiled.FlipDiagonal != 0 {
		width, height = height, width
	}
	p.sprite(tiled.Sprite{GID: gid, X: left, Y: bottom, Top: -float64(height), Width: float64(width), Height: float64(height)})
}

// sprite draws a tile, or a grey patch if it has no image.
func (p *painter) sprite(s tiled.Sprite) {
	tile, set := p.picture.Tile(s.GID)
	source, part := p.image(tile.Image), image.Rect(tile.X, tile.Y, tile.X+tile.Width, tile.Y+tile.Height)
	if source == nil {
		source, part = image.NewUniform(missingColour), image.Rect(0, 0, 1, 1)
	} else {
		s.Left, s.Top = s.Left+float64(set.OffsetX), s.Top+float64(set.OffsetY)
	}
	sin, cos := math.Sincos(s.Rotation / 180 * math.Pi)
	transform := chain(
		move(-float64(part.Min.X), -float64(part.Min.Y)), stretch(1/float64(part.Dx()), 1/float64(part.Dy())), flip(s.GID),
		stretch(s.Width, s.Height), move(s.Left, s.Top), f64.Aff3{cos, -sin, s.X, sin, cos, s.Y}, p.toCanvas)
	draw.NearestNeighbor.Transform(p.RGBA, transform, source, part, draw.Over, &p.options)
}

// image decodes each file once, and warns of those that it cannot.
func (p *painter) image(name string) image.Image {
	decoded, seen := p.images[name]
	if seen || name == "" {
		return decoded
	}
	decoded, err := p.decode(p.read(name))
	if err != nil {
		decoded = nil
		p.warnings = append(p.warnings, fmt.Sprintf("the image %q is not drawn: %v", name, err))
	}
	p.images[name] = decoded
	return decoded
}

func (p *painter) decode(data []byte) (image.Image, error) {
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if max(size.Width, size.Height) > tiled.MaxPixels || p.pixels+size.Width*size.Height > MaxImagePixels {
		return nil, fmt.Errorf("it is past the limit of %d pixels a side, or %d in all images", tiled.MaxPixels, MaxImagePixels)
	}
	p.pixels += size.Width * size.Height
	decoded, _, err := image.Decode(bytes.NewReader(data))
	return decoded, err
}

func move(x, y float64) f64.Aff3    { return f64.Aff3{1, 0, x, 0, 1, y} }
func stretch(x, y float64) f64.Aff3 { return f64.Aff3{x, 0, 0, 0, y, 0} }

// flip turns the unit square as a tile id's flags say.
func flip(gid uint32) f64.Aff3 {
	m := move(0, 0)
	if gid&tiled.FlipDiagonal != 0 {
		m = f64.Aff3{0, 1, 0, 1, 0, 0}
	}
	if gid&tiled.FlipHorizontal != 0 {
		m = chain(m, stretch(-1, 1), move(1, 0))
	}
	if gid&tiled.FlipVertical != 0 {
		m = chain(m, stretch(1, -1), move(0, 1))
	}
	return m
}

// chain returns the transform that applies each in turn.
func chain(m f64.Aff3, rest ...f64.Aff3) f64.Aff3 {
	for _, n := range rest {
		m = f64.Aff3{
			n[0]*m[0] + n[1]*m[3], n[0]*m[1] + n[1]*m[4], n[0]*m[2] + n[1]*m[5] + n[2],
			n[3]*m[0] + n[4]*m[3], n[3]*m[1] + n[4]*m[4], n[3]*m[2] + n[4]*m[5] + n[5],
		}
	}
	return m
}
