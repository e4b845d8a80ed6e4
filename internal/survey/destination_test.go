package survey

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"path/filepath"
	"testing"
)

// star is a public hub with a bubble to its east and three that all want to be south of it.
func star(t *testing.T) *Destination {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "a.tmx"), []byte(`<map width="40" height="20" tilewidth="1" tileheight="1"><objectgroup>
		<object name="spawn" x="20" y="10"/><object name="east" x="39" y="4"/><object name="west" x="1" y="15"/>
		<object name="s1" x="10" y="19"/><object name="s2" x="20" y="19"/><object name="s3" x="30" y="19"/></objectgroup></map>`))
	write(t, filepath.Join(dir, "far.json"), []byte(`{"only": [500, 500]}`))
	manifest := `activities.walk = { script = "far.json", start = "hub" }
		bubbles.hub = { map = "a.tmx", public = true, exits = { east = "vault", s1 = "b1", s2 = "b2", s3 = "b3" } }
		bubbles.vault = { map = "a.tmx", locked = true, exits = { west = "hub" } }
		bubbles.island.places = "far.json"`
	for i := range 3 {
		manifest += fmt.Sprintf("\nbubbles.b%d.map = 'a.tmx'", i+1)
	}
	write(t, filepath.Join(dir, "orrery.toml"), []byte(manifest))
	d, err := OpenGame(dir)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestBubblesAreLaidOutByTheirExits(t *testing.T) {
	d := star(t)
	l := d.layOut()
	frame := func(name string) image.Rectangle { return l.frames[d.game.Bubbles[name]] }
	if got, want := frame("vault").Min.Sub(frame("hub").Min), image.Pt(40+l.gap, 4-15); got != want {
		t.Errorf("the vault is at %v from the hub, want %v", got, want)
	}
	for i, a := range d.Bubbles {
		if frame(a.Name).Empty() || a.Name[0] == 'b' && frame(a.Name).Min.Y <= frame("hub").Max.Y {
			t.Errorf("%s is at %v", a.Name, frame(a.Name))
		}
		for _, b := range d.Bubbles[:i] {
			if frame(a.Name).Overlaps(frame(b.Name)) {
				t.Errorf("%s overlaps %s", a.Name, b.Name)
			}
		}
	}
}

func TestADestinationsDrawingMarksEachKindOfThing(t *testing.T) {
	var drawn bytes.Buffer
	if err := star(t).WritePNG(&drawn); err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(&drawn)
	if err != nil {
		t.Fatal(err)
	}
	missing := map[color.RGBA]string{color.RGBA(startColour): "start", color.RGBA(placeColour): "exit"}
	for access, colour := range accessColour {
		missing[color.RGBA(colour)] = access
	}
	rgba := picture.(*image.RGBA)
	for y := 0; y < rgba.Rect.Max.Y; y += rim {
		for x := 0; x < rgba.Rect.Max.X; x += rim {
			delete(missing, rgba.RGBAAt(x, y))
		}
	}
	if len(missing) > 0 {
		t.Errorf("nothing marks %v", missing)
	}
}

func TestAVastPlacesFileIsDrawnWithinTheLimit(t *testing.T) {
	s, err := Open(write(t, filepath.Join(t.TempDir(), "p.json"), []byte(`{"a": [-32768, 0], "b": [32768, 9]}`)), nil)
	if err != nil {
		t.Fatal(err)
	}
	if size := s.newCanvas().Rect.Size(); size.X > MaxSide || size.X < MaxSide-1 {
		t.Errorf("the drawing is %v", size)
	}
}
