package activities

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/orrery/orrery/bench/measure"
)

const (
	changesPerSecond = 2
	changeEvery      = time.Second / changesPerSecond

	// beginAtOnce keeps the start within the node's limits on waiting mail.
	beginAtOnce = 1000

	// The rate has held if the last answer comes within lateness of the last
	// change's due time, and at most mergedPercent of the changes shared a wake.
	lateness      = time.Second
	mergedPercent = 1
)

// load is the live activities, in the order in which their changes come. That
// is not the order in which they began, or the cache would flatter them.
type load struct {
	*bench
	hosts []*host
}

func (b *bench) begin(ctx context.Context, hosts []*host) (*load, error) {
	for some := range slices.Chunk(hosts, beginAtOnce) {
		for _, h := range some {
			if err := h.begin(b.node.Send, b.games.Current().Hash); err != nil {
				return nil, err
			}
		}
		if err := b.world.await(ctx, some...); err != nil {
			return nil, err
		}
	}
	l := &load{b, slices.Clone(hosts)}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(hosts), func(i, j int) { l.hosts[i], l.hosts[j] = l.hosts[j], l.hosts[i] })
	return l, nil
}

// play has each host make so many changes, spread evenly over real time whether
// or not the node keeps up, and waits for every answer.
func (l *load) play(ctx context.Context, changes int) error {
	start, apart := time.Now(), changeEvery/time.Duration(len(l.hosts))
	total := changes * len(l.hosts)
	for sent := 0; sent < total && ctx.Err() == nil; time.Sleep(time.Millisecond) {
		for due := min(int(time.Since(start)/apart)+1, total); sent < due; sent++ {
			if err := l.hosts[sent%len(l.hosts)].play(l.node.Send); err != nil {
				return err
			}
		}
	}
	return l.world.await(ctx, l.hosts...)
}

// measure plays, and returns what that cost.
func (l *load) measure(ctx context.Context, changes int) ([]measure.Figure, error) {
	journalled := l.node.Stats().Records
	before, after, err := measure.During(func() error { return l.play(ctx, changes) })
	if err != nil {
		return nil, err
	}
	span, stats := time.Duration(changes)*changeEvery, l.node.Stats()
	made, wakes := changes*len(l.hosts), int(stats.Records-journalled)
	switch late := after.At.Sub(before.At) - span; {
	case stats.Dropped+stats.Faults+stats.Fenced > 0:
		return nil, fmt.Errorf("the node lost work: %+v", stats)
	case l.paced && late > lateness:
		return nil, fmt.Errorf("the rate did not hold: the last answer was %v late", late)
	case l.paced && 100*(made-wakes) > mergedPercent*made:
		return nil, fmt.Errorf("the rate did not hold: the node fell behind, and took %d changes in %d wakes", made, wakes)
	}
	activities, cpu := float64(len(l.hosts)), (after.CPU - before.CPU).Seconds()
	return []measure.Figure{
		measure.AtMost("kb_per_activity", float64(after.PeakRSS)/1000/activities, 150),
		measure.AtLeast("per_core", activities*span.Seconds()/max(cpu, time.Microsecond.Seconds()), 20_000),
		measure.Note("activities", activities),
		measure.Note("changes", float64(made)),
		measure.Note("wakes", float64(wakes)),
		measure.Note("collections", float64(after.Collections-before.Collections)),
	}, nil
}
