package scenario_test

import (
	"cmp"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/cockroachdb/datadriven"

	"github.com/orrery/orrery/internal/content"
)

// A folder is a game's files, as a scenario has given them so far.
type folder struct {
	files  fstest.MapFS
	tables map[string]string // of orrery.toml, by name
	start  string            // the first map
}

func (f *folder) add(table, keys, name, text string) {
	if f.files == nil {
		f.files, f.tables = fstest.MapFS{}, map[string]string{}
	}
	f.tables[table], f.files[name] = keys, &fstest.MapFile{Data: []byte(text)}
}

func (f *folder) addScript(name, source string, fireteam int) {
	keys := fmt.Sprintf("script = \"%s.lua\"\nstart = %q\nfireteam = %d", name, f.start, fireteam)
	f.add("activities."+name, keys, name+".lua", source)
}

// addBubble is addMap with a directive's arguments: a letter names a place, and
// any exit that it is, as in e=east:market. The rest are keys of orrery.toml.
func (f *folder) addBubble(name, picture string, args []datadriven.CmdArg) {
	legend, keys := map[string]string{}, ""
	for _, arg := range args {
		value := cmp.Or(strings.Join(arg.Vals, ""), "true")
		if len(arg.Key) > 1 {
			keys += fmt.Sprintf("\n%s = %s", arg.Key, value)
			continue
		}
		place, to, exit := strings.Cut(value, ":")
		if legend[arg.Key] = place; exit {
			keys += fmt.Sprintf("\nexits.%s = %q", place, to)
		}
	}
	f.addMap(name, picture, legend)
	f.tables["bubbles."+name] += keys
}

func (f *folder) addBubbleScript(name, source string) {
	table, file := "bubbles."+name, "bubble-"+name+".lua"
	f.add(table, fmt.Sprintf("%s\nscript = %q", f.tables[table], file), file, source)
}

// addMap turns a picture into a Tiled map. # is a wall, s the spawn, and any
// other letter a place that the legend names.
func (f *folder) addMap(name, picture string, legend map[string]string) {
	rows := strings.Fields(picture)
	var cells []string
	places := map[string]image.Rectangle{}
	for y, row := range rows {
		for x, mark := range row {
			if mark == '#' {
				cells = append(cells, "1")
				continue
			}
			cells = append(cells, "0")
			if mark != '.' {
				place := cmp.Or(legend[string(mark)], "spawn")
				places[place] = places[place].Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	var objects strings.Builder
	for i, place := range slices.Sorted(maps.Keys(places)) {
		r := places[place]
		fmt.Fprintf(&objects, `<object id="%d" name=%q x="%d" y="%d" width="%d" height="%d"/>`, i+1, place, r.Min.X, r.Min.Y, r.Dx(), r.Dy())
	}
	f.start = cmp.Or(f.start, name)
	f.add("bubbles."+name, fmt.Sprintf("map = \"%s.tmx\"\nai = 64", name), name+".tmx", fmt.Sprintf(`
		<map orientation="orthogonal" width="%[1]d" height="%[2]d" tilewidth="1" tileheight="1">
			<tileset firstgid="1" name="walls" tilewidth="1" tileheight="1" tilecount="1" columns="1"/>
			<layer name="walls" width="%[1]d" height="%[2]d"><data encoding="csv">%[3]s</data></layer>
			<objectgroup name="places">%[4]s</objectgroup>
		</map>`, len(rows[0]), len(rows), strings.Join(cells, ","), &objects))
}

// load returns the game. Its units stand still and do no harm, and a shot kills
// a grunt or takes a twentieth from a boss.
func (f *folder) load() (*content.Game, error) {
	manifest := `name = "scenario"
		units.grunt = { health = 20, speed = 0, damage = 0 }
		units.boss = { health = 400, speed = 0, damage = 0 }
	`
	for _, table := range slices.Sorted(maps.Keys(f.tables)) {
		manifest += fmt.Sprintf("[%s]\n%s\n", table, f.tables[table])
	}
	f.files[content.Manifest] = &fstest.MapFile{Data: []byte(manifest)}
	return content.Load(f.files)
}
