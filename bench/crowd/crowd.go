// Package crowd measures what replication costs a dedicated host of a very large
// bubble. Real stores exchange real packets in virtual time, and only the host's
// CPU time is counted.
package crowd

import (
	"context"
	"fmt"
	"time"

	"github.com/orrery/orrery/bench/measure"
)

const (
	fullStations = 100

	// Each round is a second of the full world, then a second of one a tenth its size.
	warmRounds = 4
	rounds     = 15
)

// Run is the benchmark. Its scale applies to the stations, and with them the objects and the area.
func Run(ctx context.Context, o measure.Options) ([]measure.Figure, error) {
	stations := o.Scaled(fullStations, 10)
	o.Say("a host of %d stations and %d objects, and one of a tenth as many", stations, stations*objectsEach)
	var worlds [2]*world
	var costs [2][]time.Duration
	for i, size := range [2]int{stations, stations / 10} {
		var err error
		if worlds[i], err = newWorld(size); err != nil {
			return nil, err
		}
	}
	for round := range warmRounds + o.Scaled(rounds, 1) {
		for i, w := range worlds {
			cost, err := w.run(ctx, tickRate)
			if err != nil {
				return nil, err
			}
			if round >= warmRounds {
				costs[i] = append(costs[i], cost/tickRate)
			}
		}
	}

	full := worlds[0]
	kbit := float64(full.sent) * 8 / 1000 / float64(stations) / (float64(full.ticks) / tickRate)
	var duplicas [2]int
	for i, w := range worlds {
		var err error
		if duplicas[i], err = w.verify(ctx); err != nil {
			return nil, fmt.Errorf("with %d stations: %w", len(w.peers), err)
		}
	}
	large, small := measure.Percentile(costs[0], 50), measure.Percentile(costs[1], 50)
	return []measure.Figure{
		measure.AtMost("tick_ms", large.Seconds()*1000, 10),
		measure.AtMost("growth_10x", float64(large)/float64(small), 12),
		measure.Note("duplicas_per_station", float64(duplicas[0])/float64(stations)),
		measure.Note("kbit_per_station", kbit),
	}, nil
}
