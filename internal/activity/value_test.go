package activity

import (
	"testing"

	"github.com/orrery/orrery/internal/alloctest"
)

func FuzzValue(f *testing.F) {
	for _, seed := range []string{`{"stage":2,"b":[true,1.5e300,"é\u0000",[],{}]}`, `[[[[null,1]]]]`, `"<"`, `-0`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stored string) {
		var text string
		var err error
		alloctest.AtMost(t, 1<<20+2000*len(stored), func() { text, err = textOf(valueOf(stored), "it") })
		if err != nil {
			return
		}
		if again, err := textOf(valueOf(text), "it"); again != text || len(text) > MaxValue {
			t.Fatalf("%s came back as %s (%v)", text, again, err)
		}
	})
}
