package check_test

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cockroachdb/datadriven"

	"github.com/orrery/orrery/internal/check"
	"github.com/orrery/orrery/internal/sharedtest"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/skirmish/demo"
)

// base has a hall, and a cell that is walled off from it.
var base = fstest.MapFS{
	"orrery.toml": {Data: []byte("[bubbles.keep]\nmap = 'keep.tmx'\n[activities.raid]\nscript = 'raid.lua'\n")},
	"raid.lua":    {Data: []byte("function main() end")},
	"keep.tmx": {Data: []byte(`<map width="6" height="1" tilewidth="1" tileheight="1">
		<layer name="walls"><data encoding="csv">0,0,0,0,1,0</data></layer>
		<objectgroup>
			<object name="spawn" x="0" y="0" width="1" height="1"/><object name="gate" x="1" y="0" width="1" height="1"/>
			<object name="hall" x="2" y="0" width="1" height="1"/><object name="café" x="3" y="0" width="1" height="1"/>
			<object name="cell" x="5" y="0" width="1" height="1"/>
		</objectgroup></map>`)},
}

// TestMistakes runs the commands "check" and "load" on the base game. Their input
// is raid.lua, up to any line "== NAME", which starts another file.
func TestMistakes(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			files := maps.Clone(base)
			for i, part := range strings.Split("\n"+d.Input, "\n== ") {
				name, text, _ := strings.Cut(part, "\n")
				if i == 0 {
					name = "raid.lua"
				}
				if part != "" {
					files[name] = &fstest.MapFile{Data: []byte(text)}
				}
			}
			if d.Cmd == "check" {
				return describe(check.FS(files, skirmish.Game))
			}
			dir := t.TempDir()
			if err := os.CopyFS(dir, files); err != nil {
				t.Fatal(err)
			}
			if _, err := check.Load(dir, skirmish.Game); err != nil {
				return err.Error()
			}
			return "loaded"
		})
	})
}

func describe(report check.Report) string {
	var b strings.Builder
	for _, m := range report.Errors {
		fmt.Fprintln(&b, m)
	}
	for _, m := range report.Warnings {
		fmt.Fprintln(&b, "warning:", m)
	}
	if b.Len() == 0 {
		return "clean"
	}
	return b.String()
}

func TestRealGamesAreClean(t *testing.T) {
	if got := describe(check.FS(demo.Folder(), skirmish.Game)); got != "clean" {
		t.Errorf("the demo:\n%s", got)
	}
	for _, name := range []string{"outside", "strike"} {
		t.Run(name, func(t *testing.T) {
			if got := describe(check.Dir(sharedtest.Path(t, "games", name), skirmish.Game)); got != "clean" {
				t.Error(got)
			}
		})
	}
}

func TestFindingsAreLimited(t *testing.T) {
	files := maps.Clone(base)
	files["raid.lua"] = &fstest.MapFile{Data: []byte("function main()\n" + strings.Repeat("nothing()\n", 3*check.MaxFindings) + "end")}
	if got := len(check.FS(files, skirmish.Game).Errors); got != check.MaxFindings {
		t.Errorf("%d errors, want %d", got, check.MaxFindings)
	}
}
