package virtual

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestCallsRunByTimeThenInOrder(t *testing.T) {
	type call struct {
		at    time.Duration
		order int
	}
	clock, random := NewClock(), rand.New(rand.NewPCG(1, 1))
	var got, want []call
	for i := range 1000 {
		at := time.Duration(random.IntN(60) - 10)
		want = append(want, call{max(at, 0), i})
		clock.At(clock.Now().Add(at), func() { got = append(got, call{clock.Elapsed(), i}) })
	}
	clock.Run(time.Second)
	slices.SortStableFunc(want, func(a, b call) int { return cmp.Compare(a.at, b.at) })
	if !slices.Equal(got, want) {
		t.Errorf("ran %v", got)
	}
}

func TestRunUntilStopsWhenDoneOrAtItsLimit(t *testing.T) {
	clock, ticks := NewClock(), 0
	clock.Every(time.Second, func() bool { ticks++; return ticks < 5 })
	if !clock.RunUntil(time.Minute, func() bool { return ticks == 3 }) || clock.Elapsed() != 3*time.Second {
		t.Errorf("stopped at %v", clock.Elapsed())
	}
	if clock.RunUntil(time.Minute, func() bool { return ticks > 5 }) || clock.Elapsed() != 63*time.Second {
		t.Errorf("stopped at %v after %d ticks", clock.Elapsed(), ticks)
	}
}

func BenchmarkClock(b *testing.B) {
	clock, calls := NewClock(), 0
	for i := range 64 {
		clock.Every(time.Duration(1000+i), func() bool { calls++; return true })
	}
	b.ResetTimer()
	clock.RunUntil(time.Hour, func() bool { return calls >= b.N })
}
