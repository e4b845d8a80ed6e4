package content_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/alloctest"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/userfile"
)

// numbered joins a format for each number below n.
func numbered(n int, format string) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format, i)
	}
	return all.String()
}

func TestAFileIsParsedOnceHoweverManyNameIt(t *testing.T) {
	const bubbles = 20
	padding := strings.Repeat(" ", 1<<20)
	shared := []string{"p.json", `{"a": [1, 2]}` + padding, "maps/a.tsx", "<tileset>" + padding + "</tileset>", "maps/a.tx", "<template><object/>" + padding + "</template>"}
	for i := range bubbles {
		shared = append(shared, fmt.Sprintf("maps/%d.tmx", i), inHall(`<tileset source="a.tsx"/>`))
	}
	for name, files := range map[string]func(n int) []string{
		"places": func(n int) []string {
			return []string{"orrery.toml", numbered(n, "[bubbles.b%d]\nplaces = 'p.json'\n")}
		},
		"tileset": func(n int) []string {
			return []string{"orrery.toml", numbered(n, "[bubbles.b%d]\nmap = 'maps/%[1]d.tmx'\n")}
		},
		"template": func(n int) []string {
			return []string{"maps/hall.tmx", inHall("<objectgroup>" + strings.Repeat(`<object template="a.tx"/>`, n) + "</objectgroup>")}
		},
	} {
		cost := func(n int) int { return alloctest.Bytes(func() { load(t, append(files(n), shared...)...) }) }
		if one, many := cost(1), cost(bubbles); many > 2*one {
			t.Errorf("%s: naming it once allocates %d bytes, and %d times %d", name, one, bubbles, many)
		}
	}
}

func TestLimitsOnAWholeGame(t *testing.T) {
	bubbles := numbered(content.MaxBubbles, "[bubbles.b%d]\nmap = 'maps/hall.tmx'\n")
	for want, files := range map[string][]string{
		"2097152 points of objects in all": {"orrery.toml", bubbles, "maps/hall.tmx", inHall("<objectgroup>" + strings.Repeat(`<object width="1" height="1"><ellipse/></object>`, 300) + "</objectgroup>")},
		"limit of 256 kinds of unit":       {"orrery.toml", manifest + numbered(content.MaxUnits, "[units.u%d]\n")},
		"as many numbers in each":          {"orrery.toml", manifest + numbered(content.MaxUnits, "k%d = 1\n")},
		"1 to 128 bytes":                   {"orrery.toml", manifest + "[bubbles." + strings.Repeat("b", 129) + "]"},
		"limit of 1024 bytes":              {strings.Repeat("a/", userfile.MaxPath/2) + "a.lua", ""},
	} {
		if _, err := content.Load(folder(files...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}

func TestAnArchiveOfCountlessEntriesIsRefusedCheaply(t *testing.T) {
	archive := zipped("orrery game 1", "a", "")
	start, end := bytes.Index(archive, []byte("PK\x01\x02")), bytes.Index(archive, []byte("PK\x05\x06"))
	const count = 1<<19 + 1 // which the format counts in 16 bits, and so as one
	archive = slices.Concat(archive[:start], bytes.Repeat(archive[start:end], count), archive[end:])
	binary.LittleEndian.PutUint32(archive[start+count*(end-start)+12:], uint32(count*(end-start)))
	alloctest.AtMost(t, 2*len(archive), func() {
		if _, err := content.Open(archive); err == nil || !strings.Contains(err.Error(), "limit of 4096 files") {
			t.Errorf("got %v", err)
		}
	})
	for _, name := range []string{strings.Repeat("a/", 30_000) + "a", "../a.lua", "/a.lua"} {
		if _, err := content.Open(zipped("orrery game 1", name, "")); err == nil || !strings.Contains(err.Error(), "leaves its folder or is past") {
			t.Errorf("%.10s gave %v", name, err)
		}
	}
}
