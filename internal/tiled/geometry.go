package tiled

import (
	"math"

	"github.com/orrery/orrery/fixed"
)

// Any server may load the same files to resume a mission, and must get the same
// level. So the trigonometry here is fixed's, and each product is converted to
// stop the compiler from fusing it with a sum on some processors.

type point struct{ x, y float64 }

// fixed rounds to 1/65536 m, which is far below a pixel and encodes shortly.
func (p point) fixed() fixed.Vec3 {
	return fixed.Vec3{X: fixed.Num(math.Round(p.x*(1<<16))) << 16, Y: fixed.Num(math.Round(p.y*(1<<16))) << 16}
}

func extent(points []point) (low, high point) {
	low, high = points[0], points[0]
	for _, p := range points {
		low, high = point{min(low.x, p.x), min(low.y, p.y)}, point{max(high.x, p.x), max(high.y, p.y)}
	}
	return low, high
}

// A transform takes an object's own pixels to the map's metres.
type transform struct {
	origin, tile point
	sin, cos     float64
}

func newTransform(frame Sprite, l Layer, p *Picture) transform {
	t := transform{origin: point{frame.X + l.OffsetX, frame.Y + l.OffsetY}, tile: point{float64(p.TileWidth), float64(p.TileHeight)}}
	t.sin, t.cos = sinCos(frame.Rotation)
	return t
}

func (t transform) metres(p point) point {
	return point{
		(t.origin.x + float64(p.x*t.cos) - float64(p.y*t.sin)) / t.tile.x,
		(t.origin.y + float64(p.x*t.sin) + float64(p.y*t.cos)) / t.tile.y,
	}
}

func sinCos(degrees float64) (sin, cos float64) {
	angle := fixed.Angle(int(math.Round(degrees / 90 * float64(fixed.QuarterTurn))))
	return angle.Sin().Float(), angle.Cos().Float()
}
