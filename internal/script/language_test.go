package script_test

import (
	"os"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/script"
)

func TestAgreesWithLua51(t *testing.T) {
	want, err := os.ReadFile("testdata/language.txt")
	if err != nil {
		t.Fatal(err)
	}
	g := newGame(script.NewLibrary(os.DirFS("testdata")), script.Options{})
	if err := g.Load("language.lua"); err != nil {
		t.Error(err)
	}
	got := strings.Split(strings.Join(g.log, "\n")+"\n", "\n")
	for i, line := range strings.Split(string(want), "\n") {
		if i >= len(got) {
			t.Fatalf("the output ends before %q", line)
		}
		if got[i] != line {
			t.Errorf("got  %q\nwant %q", got[i], line)
		}
	}
}
