package heap

import (
	"runtime/debug"
	"testing"
)

func TestTuneYieldsToTheUser(t *testing.T) {
	const untouched = 77
	defer debug.SetGCPercent(debug.SetGCPercent(untouched))
	for _, c := range []struct {
		gogc, limit string
		want        int
	}{{"", "", gcPercent}, {"50", "", untouched}, {"off", "", untouched}, {"", "2GiB", untouched}} {
		t.Setenv("GOGC", c.gogc)
		t.Setenv("GOMEMLIMIT", c.limit)
		Tune()
		if got := debug.SetGCPercent(untouched); got != c.want {
			t.Errorf("with GOGC=%q and GOMEMLIMIT=%q the percentage is %d, want %d", c.gogc, c.limit, got, c.want)
		}
	}
}
