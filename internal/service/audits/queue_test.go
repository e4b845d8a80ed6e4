package audits

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/orrery/orrery/schema"
)

type line struct {
	*queue
	now     time.Time
	refused []uint64
}

func newLine() *line {
	l := &line{now: time.Unix(1, 0)}
	l.queue = newQueue(func() time.Time { return l.now })
	return l
}

func (l *line) join(number uint64, host schema.Player, r rank, evidence []byte) {
	l.add(&job{id: jobID{number: number}, host: host, rank: r, evidence: evidence, done: func([]byte, error) { l.refused = append(l.refused, number) }})
}

// drain runs every job. Those of one host are costly.
func (l *line) drain(spinner schema.Player) (order []uint64) {
	for len(l.ready) > 0 {
		<-l.ready
		j := l.take()
		l.finish(j, j.host == spinner)
		order = append(order, j.id.number)
	}
	return order
}

func TestRewardsGoBeforeSamplesAndACostlyHostGoesLast(t *testing.T) {
	l := newLine()
	want := func(spinner schema.Player, order string) {
		t.Helper()
		if got := fmt.Sprint(l.drain(spinner)); got != order {
			t.Errorf("the order is %s, not %s", got, order)
		}
	}
	l.join(1, 1, sampled, nil)
	l.join(2, 2, valuable, nil)
	l.join(3, 2, valuable, nil)
	l.join(4, 3, valuable, nil)
	l.join(4, 3, valuable, nil)
	l.join(5, 0, watched, nil)
	want(2, "[5 2 4 1 3]")

	l.join(6, 2, valuable, nil)
	l.join(7, 1, sampled, nil)
	want(9, "[7 6]")
	l.now = l.now.Add(CostlyFor)
	l.join(7, 1, sampled, nil)
	l.join(6, 2, valuable, nil)
	want(9, "[6 7]")
}

func TestAFullQueueRefusesTheLastInLine(t *testing.T) {
	l := newLine()
	for n := range uint64(MaxQueuedForHost + 1) {
		l.join(n, 1, sampled, nil)
	}
	for n := range uint64(MaxQueued - MaxQueuedForHost + 1) {
		l.join(1000+n, schema.Player(2+n), sampled, nil)
	}
	l.join(2000, 2, valuable, nil)
	last := uint64(1000 + MaxQueued - MaxQueuedForHost)
	if order := l.drain(0); len(order) != MaxQueued || order[0] != 2000 || !slices.Equal(l.refused, []uint64{MaxQueuedForHost, last, last - 1}) {
		t.Errorf("it ran %v, and refused %v", order, l.refused)
	}

	half := make([]byte, MaxQueuedBytes/2)
	for n := range uint64(3) {
		l.join(n, 1, sampled, half)
	}
	if held, refused := l.stats(); held != 2 || refused != 4 {
		t.Errorf("it holds %d, and has refused %d", held, refused)
	}
}
