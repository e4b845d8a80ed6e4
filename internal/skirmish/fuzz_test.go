package skirmish

import (
	"bytes"
	"testing"

	"github.com/orrery/orrery/internal/frametest"
	"github.com/orrery/orrery/replica"
)

// FuzzLoad plays on from a doctored frame twice, as a host and its audit would.
func FuzzLoad(f *testing.F) {
	r := newBrawl(f, 3, 3)
	(&mob{dice: 3}).run(r, 150)
	damage, start := frametest.Damage(r.Save(nil)), r.now
	f.Add([]byte{})
	f.Add([]byte("\x20\x00\x04\x7f\x90\x01\x00\x01"))
	f.Fuzz(func(t *testing.T, edits []byte) {
		saved := damage(edits)
		var ends [2][]byte
		for i := range ends {
			if r.now = start; r.Load(saved) != nil {
				return
			}
			new(mob).run(r, thinkTicks)
			r.Publish(new(replica.World))
			for _, s := range r.sensors {
				r.peek(s)
			}
			ends[i] = r.Save(nil)
		}
		if !bytes.Equal(ends[0], ends[1]) {
			t.Fatal("the same frame has two futures: ", layout.Difference(ends[0], ends[1]))
		}
	})
}
