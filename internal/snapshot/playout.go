package snapshot

import (
	"bytes"
	"slices"
	"time"

	"github.com/orrery/orrery/replica"
)

const (
	// maxFrames is how many worlds a playout holds.
	maxFrames = 16

	// maxGap is the most ticks that are smoothed over. After a longer gap the picture cuts.
	maxGap = 8

	// maxOldWorlds is how many worlds in a row may be older than the newest before
	// the playout believes them, so that one wild tick cannot freeze the picture for good.
	maxOldWorlds = 60
)

// Playout turns worlds that arrive unevenly into smooth motion, a little in the past.
type Playout struct {
	// Remote may be set while worlds come over a network. The playout then allows
	// for lost packets at all times, and not only for a while after seeing one.
	Remote bool

	clock  clock
	frames []*replica.World // by rising tick; the first is the one being drawn from
	spares []*replica.World
	drawn  time.Duration // how far past the first frame
	old    int

	objects []replica.Object // of the frame being drawn towards
}

// NewPlayout returns a playout with nothing to draw.
func NewPlayout(tick time.Duration) *Playout { return &Playout{clock: clock{tick: tick}} }

// Add copies a world that has just arrived. It ignores one that is not the newest.
func (p *Playout) Add(now time.Time, w *replica.World) {
	gap := maxGap + 1
	if len(p.frames) > 0 {
		gap = int(int32(w.Tick - p.newest().Tick))
	}
	if gap < 0 {
		p.old++
	}
	switch {
	case gap > maxGap || p.old > maxOldWorlds:
		p.drop(len(p.frames))
		p.clock.start(now)
	case gap > 0:
		p.advance(now)
		p.clock.arrive(now, gap, p.Remote)
	default:
		return
	}
	if len(p.frames) == maxFrames {
		p.drop(1)
	}
	if len(p.spares) == 0 {
		p.spares = append(p.spares, new(replica.World))
	}
	frame := p.spares[len(p.spares)-1]
	frame.CopyFrom(w)
	p.frames, p.spares, p.old = append(p.frames, frame), p.spares[:len(p.spares)-1], 0
}

// Expect says that worlds are about to come later by delay, as when a host
// hands over. The picture slows down at once, so that it need not stop then.
func (p *Playout) Expect(now time.Time, delay time.Duration) {
	if len(p.frames) > 0 {
		p.clock.warn(now, delay)
	}
}

func (p *Playout) newest() *replica.World { return p.frames[len(p.frames)-1] }

// drop forgets the oldest n frames, and moves on to the start of the next.
func (p *Playout) drop(n int) {
	p.spares = append(p.spares, p.frames[:n]...)
	p.frames, p.drawn = slices.Delete(p.frames, 0, n), 0
}

// offset returns the host's time from the first frame to another.
func (p *Playout) offset(frame *replica.World) time.Duration {
	return time.Duration(frame.Tick-p.frames[0].Tick) * p.clock.tick
}

// advance follows the clock, but neither backwards nor past the newest frame.
func (p *Playout) advance(now time.Time) {
	drawn := max(p.drawn, p.offset(p.newest())+min(p.clock.lead(now), 0))
	passed := 0
	for passed+1 < len(p.frames) && p.offset(p.frames[passed+1]) <= drawn {
		passed++
	}
	drawn -= p.offset(p.frames[passed])
	p.drop(passed)
	p.drawn = drawn
}

// Draw sets dst to what is on the screen now, which is fraction of the way from
// dst.Tick to the next tick. Before the first Add it empties dst.
func (p *Playout) Draw(now time.Time, dst *replica.World) (fraction float64) {
	if len(p.frames) == 0 {
		dst.Reset(0)
		return 0
	}
	p.advance(now)
	dst.CopyFrom(p.frames[0])
	if p.drawn > 0 {
		p.blend(dst, p.frames[1])
	}
	dst.Tick += uint32(p.drawn / p.clock.tick)
	return float64(p.drawn%p.clock.tick) / float64(p.clock.tick)
}

// Starved returns how far the clock has wanted to run past the newest world.
// It is zero while there is a world to draw towards, and before the first.
func (p *Playout) Starved(now time.Time) time.Duration {
	if len(p.frames) == 0 {
		return 0
	}
	return max(p.clock.lead(now), 0)
}

// Delay returns how far the picture is behind the newest world.
func (p *Playout) Delay(now time.Time) time.Duration {
	if len(p.frames) == 0 {
		return 0
	}
	return max(-p.clock.lead(now), 0)
}

// blend moves the objects of dst, a copy of the first frame, towards the next.
func (p *Playout) blend(dst, next *replica.World) {
	share, ticks := float64(p.drawn)/float64(p.offset(next)), next.Tick-dst.Tick
	rest := p.objects[:0]
	for o := range next.All() {
		rest = append(rest, o)
	}
	p.objects = rest
	for o := range dst.All() {
		for len(rest) > 0 && rest[0].ID < o.ID {
			rest = rest[1:]
		}
		if len(rest) > 0 && rest[0].ID == o.ID && rest[0].Class == o.Class && !bytes.Equal(o.Record, rest[0].Record) {
			interpolate(o.Class, o.Record, o.Record, rest[0].Record, share, ticks)
		}
	}
}
