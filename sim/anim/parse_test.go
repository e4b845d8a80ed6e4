package anim_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/orrery/orrery/sim/anim"
)

func TestMistakesNameTheirPlace(t *testing.T) {
	for _, c := range [][3]string{
		{`"version": 1`, `"version": 2`, `f.json: it must be an animation file with "version": 1`},
		{`"parent": "hips"`, `"parent": "fist"`, `f.json:4: the parents of the bone "fist" go round in a ring`},
		{`[0, 0.5, 0]`, `[0, 0.5]`, `f.json:5: "position" needs [x, y, z] here`},
		{`"seconds": 2`, `"seconds": 0`, `f.json:9: "seconds" must be from 0.001 to 10000, not 0`},
		{`[2, 0, 1, 0]`, `[0.5, 0, 1, 0]`, `f.json:9: this key is earlier`},
		{`"at": 0.4`, `"at": 24`, `f.json:12: 24 s is outside the clip, which lasts 1 s`},
		{`"run": {`, `"walk": {`, `f.json:15: the key "walk" is given twice`},
		{`[1, 0, 0.7071, 0, 0.7071]`, `[1, 0, 90, 0, 0]`, `f.json:24: a rotation must be a quaternion`},
		{`"trigger"`, `"bool"`, `f.json:33: "punch" must be "number" or "trigger"`},
		{`"start": "move",`, ``, `f.json:1: "start" is missing`},
		{`"loop"`, `"loops"`, `f.json:37: there is no key "loops" (did you mean "loop"?)`},
		{`"by": ["speed", "turn"],`, ``, `f.json:36: the state "move" needs either`},
		{`[5, 0]`, `[1.5, 0]`, `f.json:42: the clip "run" is at the same place`},
		{`"clip": "veer"`, `"clip": "punch"`, `f.json:43: the clip "punch" must have the same events`},
		{`"when": "stunned", `, ``, `f.json:50: a transition needs "when" or "after"`},
		{`speed < 4`, `sped < 4`, `f.json:52: there is no parameter "sped" (did you mean "speed"?)`},
		{`speed < 4`, `speed =< 4`, `f.json:52: "when" must be a condition such as`},
		{`"after": 1`, `"after": 1.5`, `f.json:53: the state "punch" does not loop`},
	} {
		if _, err := anim.Parse("f.json", []byte(strings.Replace(fighter, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: %v, want %s", c[1], err, c[2])
		}
	}
}

func TestAnyFileIsRefusedOrPlays(t *testing.T) {
	values := regexp.MustCompile(`"\w+"|[\d.]+|\[[^][]*\]|\{[^{}]*\}`)
	for i, at := range values.FindAllStringIndex(fighter, -1) {
		for _, other := range []string{`null`, `[]`, `{}`, `[null]`, `""`, `0`, `-10000`, `10000`, `0.001`, `1e999`} {
			file := fighter[:at[0]] + other + fighter[at[1]:]
			if _, err := anim.Parse("f.json", []byte(file)); err == nil {
				newRig(t, file).brawl(1, 20+i%7)
			} else if !strings.HasPrefix(err.Error(), "f.json:") {
				t.Errorf("an error with no place: %v", err)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(fighter)); err != nil {
		f.Fatal(err)
	}
	f.Add(compact.String())
	f.Add(`{"version":1,"bones":{"a":{}},"clips":{"c":{"seconds":1,"bones":{"a":{"rotation":[[0,0,0,0,1]]}}}},"states":{"s":{"clip":"c"}},"start":"s"}`)
	f.Fuzz(func(t *testing.T, file string) {
		if _, err := anim.Parse("fighter.json", []byte(file)); err != nil {
			if !strings.HasPrefix(err.Error(), "fighter.json:") {
				t.Fatalf("%v has no place", err)
			}
			return
		}
		r := newRig(t, file)
		for _, parameter := range []string{"speed", "turn", "punch", "stunned"} {
			r.set(parameter, 1)
			r.run(10)
			r.Pose(r.f, r.a, nil)
		}
		if err := r.f.Load(r.f.Save(nil)); err != nil {
			t.Fatal(err)
		}
	})
}

func TestAccentsMayBeDecomposed(t *testing.T) {
	if _, err := anim.Parse("fighter.json", []byte(strings.NewReplacer(`"arm"`, "\"e\u0301paule\"", `"walk"`, "\"fla\u0302ner\"").Replace(fighter))); err != nil {
		t.Error(err)
	}
}
