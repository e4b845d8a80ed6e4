package survey

import (
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/tiled"
	"github.com/orrery/orrery/level"
)

func TestTilesThatWouldTakeTooLongAreNotDrawn(t *testing.T) {
	sprites := slices.Repeat([]tiled.Sprite{{GID: 1, Width: 999, Height: 999}}, MaxCoats+1)
	p := newPainter(nil)
	p.paint(newCanvas(image.Rect(0, 0, 2, 2), 8, 8), level.NewGrid(0, 0, 2, 2),
		&tiled.Picture{TileWidth: 8, TileHeight: 8, Width: 2, Height: 2, Layers: []tiled.Layer{{Opacity: 1, Sprites: sprites}}})
	if len(p.warnings) != 1 || !strings.Contains(p.warnings[0], "257 times over") || p.RGBAAt(4, 4) != color.RGBA(groundColour) {
		t.Errorf("it drew %v, and warned %q", p.At(4, 4), p.warnings)
	}
}
