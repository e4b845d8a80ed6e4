package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMap(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a.tmx")
	err := os.WriteFile(file, []byte(`<map width="3" height="2" tilewidth="8" tileheight="8">
		<layer name="Walls"><data encoding="csv">0,1,0,0,0,0</data></layer>
		<layer name="Water"><data encoding="csv">0,1,0,0,1,0</data></layer>
		<objectgroup><object name="gate" class="Door" x="8" y="8" width="8" height="8"/></objectgroup></map>`), 0o644)
	if err != nil {
		t.Fatal(err)
	}
	const report = `{"layers":{"Walls":1,"Water":2},"objects":[{"name":"gate","class":"Door","x":1.5,"y":1.5}]`
	for flags, want := range map[string]string{
		"": "3 by 2 m from (0, 0), with 1 solid cells\n\nLAYER  TILES\nWalls  1\nWater  2\n\n" +
			"OBJECT  CLASS  X     Y\ngate    Door   1.50  1.50\n",
		"--json":                   report + "}\n",
		"--routes -":               "2.414214\nnone\n",
		"--routes - --json":        report + `,"routes":[2.414214,null]}` + "\n",
		"--routes - --solid water": "none\nnone\n",
		"--solid watr":             file + ` has no tile layer "watr" (did you mean "Water"?)`,
	} {
		var out strings.Builder
		cmd := mapCommand()
		cmd.SilenceUsage = true
		cmd.SetArgs(append(strings.Fields(flags), file))
		cmd.SetIn(strings.NewReader("0.5 0.5 2.5 0.5\r\n\r\n0.5, 0.5, 1.5, 0.5 # into the wall\r\n"))
		cmd.SetOut(&out)
		cmd.SetErr(io.Discard)
		if err := cmd.Execute(); err != nil {
			out.WriteString(err.Error())
		}
		if out.String() != want {
			t.Errorf("map %s printed\n%s\nwant\n%s", flags, &out, want)
		}
	}
}

func TestMapOfAGameAndOfPlaces(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"p.json": `{"gate": [1, 2, 3]}`,
		"orrery.toml": `activities.raid = { script = "p.json", start = "yard" }
			bubbles.yard = { places = "p.json", public = true, exits.gate = "vault" }
			bubbles.vault = { places = "p.json", locked = true, ai = 40, exits.gate = "yard" }`,
	} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for args, want := range map[string]string{
		".":                  "vault  gate  yard   gate\nyard   gate  vault  gate\n\nACTIVITY  START  FIRETEAM\nraid      yard   3\n",
		"orrery.toml --json": `"access":"locked","width":0,"height":0,"players":6,"overflow":3,"ai":40,"exits":[{"name":"gate","x":1,"y":2,"to":"yard","back":0}]}`,
		". --routes -":       "are for one map",
		"p.json":             "gate   -      1.00  2.00  3.00\n",
		"p.json --json":      `{"layers":{},"objects":[{"name":"gate","class":"","x":1,"y":2}]}`,
		"p.json --routes -":  "a places file has none",
	} {
		var out strings.Builder
		cmd := mapCommand()
		cmd.SilenceUsage = true
		cmd.SetArgs(strings.Fields(args))
		cmd.SetOut(&out)
		cmd.SetErr(&out)
		if err := cmd.Execute(); !strings.Contains(out.String(), want) {
			t.Errorf("map %s printed\n%s\nwant\n%s\n(%v)", args, &out, want, err)
		}
	}
}
