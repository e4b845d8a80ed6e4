package snapshot

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/orrery/orrery/schema"
)

const tick = time.Second / 30

var (
	dawn = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

	game = schema.MustParse("test.schema", `
class unit {
    x: fixed(-65536..65536, 1/64) smooth
    y: fixed(-65536..65536, 1/64) smooth
    facing: angle(8) smooth
    health: int(0..100) = 100
    squad: id
    charging: bool
}
`)
	unit = game.Classes[0]

	unitX, unitFacing, unitHealth = unit.Field("x"), unit.Field("facing"), unit.Field("health")
)

// link carries packets one way, in virtual time.
type link struct {
	delay, jitter time.Duration
	loss, repeat  float64
	stalled       bool // nothing is delivered, but nothing is lost

	flying []flight
	spares [][]byte
}

type flight struct {
	due    time.Time
	packet []byte
}

func (l *link) send(random *rand.Rand, now time.Time, packet []byte) {
	for again := random.Float64() >= l.loss; again; again = random.Float64() < l.repeat {
		var buffer []byte
		if n := len(l.spares); n > 0 {
			buffer, l.spares = l.spares[n-1], l.spares[:n-1]
		}
		due := now.Add(l.delay + time.Duration(random.Int64N(int64(l.jitter)+1)))
		l.flying = append(l.flying, flight{due, append(buffer[:0], packet...)})
	}
	slices.SortStableFunc(l.flying, func(a, b flight) int { return a.due.Compare(b.due) })
}

func (l *link) deliver(now time.Time, read func(time.Time, []byte)) {
	for !l.stalled && len(l.flying) > 0 && !l.flying[0].due.After(now) {
		f := l.flying[0]
		read(later(f.due, now.Add(-tick)), f.packet)
		l.flying, l.spares = slices.Delete(l.flying, 0, 1), append(l.spares, f.packet)
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func at(ticks int) time.Time { return dawn.Add(time.Duration(ticks) * tick) }

func metres(v float64) int64 { return int64(v * metre) }
