package tiled_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/orrery/orrery/internal/alloctest"
	"github.com/orrery/orrery/internal/tiled"
)

var encodings = []string{"xml", "csv", "base64", "zlib", "gzip", "zstd"}

// encodeLayer returns a layer named walls, with only half of its data if cut.
func encodeLayer(encoding string, gids []uint32, cut bool) string {
	const layer = `<layer name="walls"><data %s>%s</data></layer>`
	if encoding == "xml" || encoding == "csv" {
		if cut {
			gids = gids[:len(gids)/2]
		}
		list := strings.Trim(fmt.Sprint(gids), "[]")
		if encoding == "csv" {
			return fmt.Sprintf(layer, `encoding="csv"`, strings.ReplaceAll(list, " ", ",\n"))
		}
		return fmt.Sprintf(layer, "", `<tile gid="`+strings.ReplaceAll(list, " ", `"/><tile gid="`)+`"/>`)
	}
	raw := make([]byte, 4*len(gids))
	for i, gid := range gids {
		if gid != 0 {
			binary.LittleEndian.PutUint32(raw[4*i:], gid)
		}
	}
	attributes := `encoding="base64"`
	if encoding != "base64" {
		raw, attributes = compress(encoding, raw), attributes+` compression="`+encoding+`"`
	}
	if cut {
		raw = raw[:len(raw)/2]
	}
	return fmt.Sprintf(layer, attributes, "\n  "+base64.StdEncoding.EncodeToString(raw)+"\n ")
}

func compress(method string, raw []byte) []byte {
	var packed bytes.Buffer
	var w io.WriteCloser
	switch method {
	case "zlib":
		w, _ = zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	case "gzip":
		w, _ = gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	default:
		w, _ = zstd.NewWriter(&packed, zstd.WithWindowSize(1<<17))
	}
	_, _ = w.Write(raw) // a buffer does not fail
	w.Close()
	return packed.Bytes()
}

func TestEveryEncodingGivesTheSameCells(t *testing.T) {
	random, gids := rand.New(rand.NewPCG(1, 1)), make([]uint32, 30*20)
	for i := range gids {
		gids[i] = random.Uint32N(9)
	}
	for _, encoding := range encodings {
		if got := build(t, tmx(30, 20, encodeLayer(encoding, gids, false))).Picture.Layers[0].GIDs; !slices.Equal(got, gids) {
			t.Errorf("%s gives other cells", encoding)
		}
		if _, err := read(tmx(30, 20, encodeLayer(encoding, gids, true))); err == nil || !strings.Contains(err.Error(), `layer "walls" is cut short`) {
			t.Errorf("%s cut short: %v", encoding, err)
		}
	}
}

func TestFlippedTilesKeepTheirFlagsAndBlock(t *testing.T) {
	var row []uint32
	for flags := range uint32(8) {
		row = append(row, flags<<29|5)
	}
	b := build(t, tmx(8, 1, `<tileset firstgid="1" columns="8"/>`+encodeLayer("csv", row, false)))
	if !slices.Equal(b.Picture.Layers[0].GIDs, row) || len(b.walls()) != 8 {
		t.Errorf("cells %x, walls %v", b.Picture.Layers[0].GIDs, b.walls())
	}
	for _, gid := range row {
		if tile, _ := b.Picture.Tile(gid); gid&tiled.IDMask != 5 || tile.X != 4*16 || tile.Y != 0 {
			t.Errorf("%#x is %+v", gid, tile)
		}
	}
}

func TestChunksLandOnTheirCells(t *testing.T) {
	want, cells := [][2]int{{-16, -16}, {0, 0}, {32, 0}}, "1"+strings.Repeat(",0", 255)
	var asXML, asJSON []string
	for _, at := range want {
		asXML = append(asXML, fmt.Sprintf(`<chunk x="%d" y="%d" width="16" height="16">%s</chunk>`, at[0], at[1], cells))
		asJSON = append(asJSON, fmt.Sprintf(`{"x": %d, "y": %d, "width": 16, "height": 16, "data": [%s]}`, at[0], at[1], cells))
	}
	for _, text := range []string{
		infinite(strings.Join(asXML, "\n")),
		`{"infinite": true, "tilewidth": 8, "tileheight": 8, "layers": [{"type": "tilelayer", "name": "walls", "chunks": [` + strings.Join(asJSON, ",") + `]}]}`,
	} {
		b := build(t, text)
		if g := b.Level.Grid; !slices.Equal(b.walls(), want) || [4]int{g.X, g.Y, g.Width, g.Height} != [4]int{-16, -16, 64, 32} {
			t.Errorf("walls %v in %d by %d", b.walls(), g.Width, g.Height)
		}
	}
}

func TestAnInfiniteMapReachesItsPlaces(t *testing.T) {
	b := build(t, strings.Replace(infinite(""), "</map>", `<objectgroup><object name="spawn" x="-40" y="100"/></objectgroup></map>`, 1))
	if b.Level.Grid.Solid(-3, 6) {
		t.Error("the spawn is off the map")
	}
}

func TestABombIsNotInflated(t *testing.T) {
	const inflated = 8 << 20
	for _, encoding := range []string{"zlib", "gzip", "zstd"} {
		text := tmx(2, 2, encodeLayer(encoding, make([]uint32, inflated/4), false))
		alloctest.AtMost(t, inflated/2, func() {
			if _, err := read(text); err == nil || !strings.Contains(err.Error(), "more than its 4 cells") {
				t.Errorf("%s: %v", encoding, err)
			}
		})
	}
}

func TestChunksShareADecompressor(t *testing.T) {
	const chunks = 500
	for _, method := range []string{"zlib", "gzip", "zstd"} {
		chunk := `<chunk width="1" height="1">` + base64.StdEncoding.EncodeToString(compress(method, make([]byte, 4))) + "</chunk>"
		text := strings.Replace(infinite(strings.Repeat(chunk, chunks)), `"csv"`, `"base64" compression="`+method+`"`, 1)
		alloctest.AtMost(t, chunks*8<<10, func() { build(t, text) })
	}
}
