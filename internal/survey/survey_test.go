package survey

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, name string, data []byte) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return name
}

// The tile is white but for its top right pixel, so each flip puts that somewhere known.
func TestPNGTurnsTilesAndMarksWalls(t *testing.T) {
	dir, blue := t.TempDir(), color.RGBA{B: 255, A: 255}
	tile := image.NewPaletted(image.Rect(0, 0, 2, 2), color.Palette{color.White, blue})
	tile.Set(1, 0, blue)
	var encoded, drawn bytes.Buffer
	if err := png.Encode(&encoded, tile); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "tile.png"), encoded.Bytes())
	s, err := Open(write(t, filepath.Join(dir, "maps", "a.tmx"), []byte(`<map width="6" height="1" tilewidth="2" tileheight="2">
		<tileset firstgid="1" columns="1"><image source="../tile.png"/></tileset>
		<layer name="ground"><data encoding="csv">1,2147483649,1073741825,536870913,2684354561,1</data></layer>
		<layer name="walls" visible="0"><data encoding="csv">0,0,0,0,0,1</data></layer></map>`)), nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := s.WritePNG(&drawn); err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(&drawn)
	if err != nil {
		t.Fatal(err)
	}
	for cell, want := range []image.Point{{1, 0}, {0, 0}, {1, 1}, {0, 1}, {1, 1}} {
		for _, quarter := range []image.Point{{0, 0}, {1, 0}, {0, 1}, {1, 1}} {
			if got := picture.At(cell*24+quarter.X*12+6, quarter.Y*12+6); (got == blue) != (quarter == want) {
				t.Errorf("cell %d is %v at %v", cell, got, quarter)
			}
		}
	}
	if r, g, _, _ := picture.At(5*24+6, 6).RGBA(); r <= g {
		t.Error("the wall is not red")
	}
}

func TestErrorsNameTheFileAsTyped(t *testing.T) {
	t.Chdir(t.TempDir())
	_, err := Open(write(t, filepath.Join("maps", "a.tmx"), []byte(`<map orientation="staggered"/>`)), nil)
	if err == nil || !strings.HasPrefix(err.Error(), filepath.Join("maps", "a.tmx")+":1: ") {
		t.Errorf("got %v", err)
	}
}

func TestABadQueryNamesItsLine(t *testing.T) {
	for _, line := range []string{"1 2 3", "1,5 2,5 3,5 4,5", "1 2 3 NaN", "x1 y1 x2 y2"} {
		if _, err := parseQueries("q.txt", []byte("1 2 3 4\n"+line)); err == nil || !strings.HasPrefix(err.Error(), "q.txt:2: ") {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

func FuzzParseQueries(f *testing.F) {
	f.Add([]byte("\uFEFF1 2 3 4 # a\r\n\n1e300,-2,3.5,4"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := parseQueries("q.txt", data); err != nil && !strings.HasPrefix(err.Error(), "q.txt") {
			t.Fatalf("the error does not name the file: %v", err)
		}
	})
}
