package content_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/content"
)

// destination loads bubbles that are each 100 m square. Each is written as its
// name, with ! if it is locked, and then its exits as to@x,y.
func destination(t *testing.T, bubbles ...string) *content.Game {
	t.Helper()
	var manifest string
	var files []string
	for _, bubble := range bubbles {
		words := strings.Fields(bubble)
		name, locked := strings.CutSuffix(words[0], "!")
		manifest += fmt.Sprintf("[bubbles.%s]\nplaces = '%[1]s.json'\nlocked = %v\n", name, locked)
		places := `{"all": {"min": [0, 0], "max": [100, 100]}`
		for i, exit := range words[1:] {
			to, at, _ := strings.Cut(exit, "@")
			manifest += fmt.Sprintf("exits.e%d = '%s'\n", i, to)
			places += fmt.Sprintf(`, "e%d": [%s]`, i, at)
		}
		files = append(files, name+".json", places+"}")
	}
	return load(t, append(files, "orrery.toml", manifest)...)
}

func TestThroughPairsExits(t *testing.T) {
	for name, c := range map[string]struct{ a, b, there, back string }{
		"one way":            {"a b@99,50", "b", "[-1]", "[]"},
		"along an edge":      {"a b@99,10 b@98,50", "b a@1,90 a@2,50", "[1 0]", "[1 0]"},
		"round a ring":       {"a b@1,50 b@99,50", "b a@1,50 a@99,50", "[1 0]", "[1 0]"},
		"stairs":             {"a b@30,50 b@70,51", "b a@70,49 a@30,50", "[1 0]", "[1 0]"},
		"an edge and stairs": {"a b@50,50 b@50,1", "b a@50,99 a@1,50", "[1 0]", "[1 0]"},
		"four to two":        {"a b@99,20 b@99,30 b@99,70 b@99,80", "b a@1,25 a@1,75", "[0 0 1 1]", "[1 3]"},
		"one left over":      {"a b@99,50 b@50,50", "b a@1,50", "[0 0]", "[0]"},
	} {
		game := destination(t, c.a, c.b)
		for from, want := range map[string]string{"a": c.there, "b": c.back} {
			var got []int
			for exit, e := range game.Bubbles[from].Level.Exits {
				to, back := game.Through(from, exit)
				if got = append(got, back); to.Name != e.To {
					t.Errorf("%s: an exit to %s leads to %s", name, e.To, to.Name)
				}
			}
			if fmt.Sprint(got) != want {
				t.Errorf("%s: from %s the ways back are %v, want %s", name, from, got, want)
			}
		}
		if to, back := game.Through("a", 9); to != nil || back != -1 {
			t.Errorf("%s: an exit that is not there leads to %v, %d", name, to, back)
		}
	}
}

func TestWay(t *testing.T) {
	game := destination(t, "a vault@1,1 b@2,2 d@3,3", "vault! a@1,1 c@2,2 deep@3,3", "b d@1,1", "d c@1,1", "c", "deep", "island a@1,1")
	for to, want := range map[string]int{"vault": 0, "deep": 0, "b": 1, "d": 2, "c": 2, "a": -1, "island": -1, "nowhere": -1} {
		if exit, ok := game.Ways("a")[to]; ok != (want >= 0) || ok && exit != want {
			t.Errorf("the way to %s is %d, %v; want %d", to, exit, ok, want)
		}
	}
}

func TestSeatsAndTravel(t *testing.T) {
	const hall = "[bubbles.hall]\nmap = 'maps/hall.tmx'\n"
	for text, want := range map[string]string{
		"":                                  "6+3 25 {15s 10s 5s}",
		"players = 15\nai = 256":            "15+1 256 {15s 10s 5s}",
		"overflow = 0\n[travel]\ngive_up=0": "6+0 25 {15s 10s 0s}",
		"[travel]\nmatchmake = 7.3":         "6+3 25 {15s 7.3s 5s}",

		"players = 14\noverflow = 3":   "orrery.toml:4: 14 players and an overflow of 3 are more than the limit of 16",
		"ai = 0":                       `orrery.toml:3: "ai" must be a whole number from 1 to 256`,
		"public = true\nlocked = true": "orrery.toml:4: only a private bubble can be locked",
		"locked = true\n[activities.a]\nscript='birds.lua'": `orrery.toml:4: activity "a" cannot begin in "hall", which is locked`,
		"[travel]\nprecache = 8":                            "must be less than the last: precache is 8, matchmake 10 and give_up 5",
		"[travel]\nprecache = '8s'":                         `orrery.toml:4: "precache" must be a number`,
		"[travel]\ngive_up = -1":                            `orrery.toml:4: "give_up" must be from 0 to 120 seconds`,
		"[travel]\ngive-up = 1":                             `(did you mean "give_up"?)`,
		"[[travel]]":                                        "in single brackets",
	} {
		game, err := content.Load(folder("orrery.toml", hall+text))
		got := fmt.Sprint(err)
		if err == nil {
			b := game.Bubbles["hall"]
			got = fmt.Sprintf("%d+%d %d %v", b.Players, b.Overflow, b.AI, game.Travel)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
	game := load(t, "orrery.toml", hall+"players = 1\noverflow = 1\n[activities.a]\nscript = 'birds.lua'")
	if got := fmt.Sprint(game.Warnings); !strings.Contains(got, `a fireteam of 3 does not fit in "hall"`) {
		t.Errorf("the warnings are %s", got)
	}
}
