package world

import (
	"testing"
	"time"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/sensor"
)

func TestOnlyAHostThatStaysBehindIsInArrears(t *testing.T) {
	// The host is sent a roster and auth state each second, and seals every four.
	for name, c := range map[string]struct {
		order, serial func(sent uint32) uint32
		want          bool
	}{
		"one second behind": {func(n uint32) uint32 { return n - 1 }, func(n uint32) uint32 { return n - 1 }, false},
		"an old roster":     {func(uint32) uint32 { return 1 }, func(n uint32) uint32 { return n }, true},
		"old auth state":    {func(n uint32) uint32 { return n }, func(uint32) uint32 { return 1 }, true},
		"none":              {func(n uint32) uint32 { return n }, func(uint32) uint32 { return 0 }, true},
	} {
		var owing arrears
		behind := false
		for n := uint32(1); n <= 40; n++ {
			now := time.Unix(int64(n), 0)
			if owing.sent(now, &wire.Auth{Team: 1, Serial: n, Full: n%10 == 1}); n%4 == 0 {
				seal := &wire.Seal{Order: c.order(n), Held: []wire.Held{{Team: 1, Serial: c.serial(n)}}}
				behind = owing.behind(now, seal, n, []sensor.Team{1}) || behind
			}
		}
		if behind != c.want {
			t.Errorf("%s: behind is %v", name, behind)
		}
	}
}
