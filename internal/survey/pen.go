package survey

import (
	"image"
	"image/color"
	"slices"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	subpixel "golang.org/x/image/math/fixed"
)

const (
	labelSize   = 13 // pixels
	labelHeight = labelSize + 5
	maxNudges   = 8 // lines by which a label moves down to clear others
)

// A pen writes labels, each on a plate.
type pen struct {
	font.Drawer
	plates []image.Rectangle
}

func newPen(on draw.Image) (*pen, error) {
	typeface, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: labelSize, DPI: 72, Hinting: font.HintingFull})
	return &pen{Drawer: font.Drawer{Dst: on, Src: image.White, Face: face}}, err
}

func (p *pen) width(text string) int { return p.MeasureString(text).Ceil() + 6 }

// write puts the middle of a label's top edge at a point, or as near as it can be read.
func (p *pen) write(text string, top image.Point, colour color.Color) {
	size, bounds := image.Pt(p.width(text), labelHeight), p.Dst.Bounds()
	var plate image.Rectangle
	for nudges := range maxNudges + 1 {
		x, y := min(top.X-size.X/2, bounds.Max.X-size.X), min(top.Y+nudges*labelHeight, bounds.Max.Y-size.Y)
		plate = image.Rectangle{Max: size}.Add(image.Pt(max(x, bounds.Min.X), max(y, bounds.Min.Y)))
		if !slices.ContainsFunc(p.plates, plate.Overlaps) {
			break
		}
	}
	p.plates = append(p.plates, plate)
	draw.Draw(p.Dst, plate, image.NewUniform(colour), image.Point{}, draw.Over)
	p.Dot = subpixel.P(plate.Min.X+3, plate.Min.Y+labelSize)
	p.DrawString(text)
}
