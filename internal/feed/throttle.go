package feed

import (
	"math/bits"
	"time"
)

const (
	// MinBudget is the least that congestion cuts a snapshot to, in bytes.
	MinBudget = 256

	// The link is judged after each judgeEvery snapshots. It is congested if it
	// lost a quarter of them, or if the round trip is queueDelay above its floor.
	// Radio loss is rarely that heavy, and sending less would not cure it.
	judgeEvery = 16
	queueDelay = 120 * time.Millisecond

	// budgetStep is what a clear link regains at each judgement, in bytes.
	budgetStep = 64

	// floorDrift lets the floor follow a path that has become longer for good.
	floorDrift = 2 * time.Millisecond
)

// throttle finds the size of snapshot that a link can bear: it cuts by a
// quarter under congestion, and otherwise grows by a step.
type throttle struct {
	budget         int // zero until the first congestion
	largest        int // of the snapshots since the last judgement
	expected, lost int
	floor          time.Duration
}

func (t *throttle) limit(most int) int {
	if t.budget == 0 {
		return most
	}
	return min(t.budget, most)
}

func (t *throttle) sent(size int) { t.largest = max(t.largest, size) }

// acknowledged takes the fate of the last span snapshots, the newest in the lowest bit.
func (t *throttle) acknowledged(span uint32, received uint64, roundTrip time.Duration) {
	span = min(span, 33)
	t.expected += int(span)
	t.lost += int(span) - bits.OnesCount64(received&(1<<span-1))
	if t.floor == 0 || roundTrip < t.floor {
		t.floor = roundTrip
	}
	if t.expected < judgeEvery {
		return
	}
	congested := 4*t.lost >= t.expected || roundTrip > t.floor+queueDelay
	if congested && t.largest > MinBudget {
		t.budget = max(t.limit(t.largest)*3/4, MinBudget)
	} else if !congested && t.budget != 0 {
		t.budget = min(t.budget+budgetStep, maxBudget)
	}
	t.largest, t.expected, t.lost, t.floor = 0, 0, 0, t.floor+floorDrift
}
