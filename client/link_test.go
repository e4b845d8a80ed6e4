package client_test

import (
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/wire"
)

func TestARetryHintIsHonouredWithJitterAndALimit(t *testing.T) {
	for hint, least := range map[time.Duration]time.Duration{5 * time.Second: 5 * time.Second, time.Hour: time.Minute} {
		waits := map[time.Duration]bool{}
		for seed := range uint64(10) {
			station, began := client.NewStation(client.Config{Game: skirmish.Game, Seed: seed + 1}), time.Unix(1e9, 0)
			station.Opened(began)
			station.Receive(began, wire.Encode(&wire.Goodbye{Cause: wire.Busy, RetryAfter: wire.MillisOf(hint)}))
			var wait time.Duration
			for ; !station.Output().Dial && wait < 2*least; wait += 100 * time.Millisecond {
				station.Tick(began.Add(wait))
			}
			if waits[wait] = true; wait < least || wait > least*3/2+time.Second {
				t.Errorf("told to wait %v, it waited %v", hint, wait)
			}
		}
		if len(waits) < 5 {
			t.Errorf("ten stations dialled at only %d times", len(waits))
		}
	}
}
