package node

import (
	"strconv"
	"sync"
	"time"

	"github.com/orrery/orrery/actor"
)

const (
	// MaxLag is the longest that messages should wait for their turns.
	MaxLag = 250 * time.Millisecond

	// OverloadAfter is how long they must have waited longer for the node to count as overloaded.
	OverloadAfter = 2 * time.Second

	// StuckAfter is the lag at which a node reports that it is not alive.
	StuckAfter = time.Minute

	pulseKind  = "pulse"
	pulseEvery = 250 * time.Millisecond

	// pulseKeys is enough messages that they seldom miss a shard.
	pulseKeys = 64
)

// pulse measures lag, by sending rounds of messages through the shards' queues.
type pulse struct {
	mu      sync.Mutex
	sent    time.Time     // the round under way
	waiting int           // its messages that have yet to arrive
	last    time.Duration // what the last whole round took
	slow    time.Time     // since when every round has been slow, or zero
}

// beat starts a round, unless one is under way. send is the node's.
func (p *pulse) beat(send func(from, to actor.ID, message any) error) {
	p.mu.Lock()
	if p.waiting > 0 {
		p.mu.Unlock()
		return
	}
	p.sent, p.waiting = time.Now(), pulseKeys
	p.mu.Unlock()
	for key := range pulseKeys {
		if send(actor.ID{}, actor.ID{Kind: pulseKind, Key: strconv.Itoa(key)}, struct{}{}) != nil {
			p.arrive(2 * MaxLag) // a queue too long to join
		}
	}
}

func (p *pulse) port(_, _ actor.ID, _ any) { p.arrive(0) }

func (p *pulse) arrive(penalty time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if early := time.Now().Add(-penalty); early.Before(p.sent) {
		p.sent = early
	}
	if p.waiting--; p.waiting > 0 {
		return
	}
	if p.last = time.Since(p.sent); p.last <= MaxLag {
		p.slow = time.Time{}
	} else if p.slow.IsZero() {
		p.slow = time.Now()
	}
}

func (p *pulse) lag() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waiting > 0 {
		return max(p.last, time.Since(p.sent))
	}
	return p.last
}

func (p *pulse) overloaded() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.slow.IsZero() && time.Since(p.slow) > OverloadAfter || p.waiting > 0 && time.Since(p.sent) > OverloadAfter
}
