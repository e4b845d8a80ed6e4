package node

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/cluster"
)

func TestOnlyLastingLagIsOverload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p pulse
		const refused = -1
		for _, c := range []struct {
			delay, lasting time.Duration
			overloaded     bool
		}{
			{MaxLag / 2, time.Minute, false},
			{2 * MaxLag, OverloadAfter / 2, false},
			{2 * MaxLag, OverloadAfter, true},
			{0, time.Second, false},
			{refused, 2 * OverloadAfter, true},
			{0, time.Second, false},
			{2 * StuckAfter, 3 * StuckAfter / 2, true},
		} {
			for end := time.Now().Add(c.lasting); time.Now().Before(end); time.Sleep(pulseEvery) {
				p.beat(func(from, to actor.ID, message any) error {
					if c.delay == refused {
						return cluster.ErrOverloaded
					}
					time.AfterFunc(c.delay, func() { p.port(from, to, message) })
					return nil
				})
			}
			if p.overloaded() != c.overloaded || (p.lag() > StuckAfter) != (c.delay > StuckAfter) {
				t.Errorf("after %+v, overloaded is %v and the lag %v", c, p.overloaded(), p.lag())
			}
		}
	})
}
