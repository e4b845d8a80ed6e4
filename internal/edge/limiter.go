package edge

import (
	"maps"
	"net/netip"
	"sync"
	"time"
)

const (
	// Burst is how much of its rate an address can save up.
	Burst = 10 * time.Second

	// MaxAddresses is how many keys a Rates tracks. Others go unlimited until there is room.
	MaxAddresses = 1 << 16
)

// Rates gives each key a rate. It is safe for concurrent use.
type Rates[K comparable] struct {
	every, burst time.Duration

	mu     sync.Mutex
	earned map[K]time.Time // by when all that it has spent will have been earned
	swept  time.Time
}

// NewRates gives each key a turn every so often, and lets it save them up for as long as burst.
func NewRates[K comparable](every, burst time.Duration) *Rates[K] {
	return &Rates[K]{every: every, burst: burst, earned: map[K]time.Time{}}
}

// Allow spends one of a key's turns, if it has any.
func (r *Rates[K]) Allow(now time.Time, key K) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now.Sub(r.swept) > Burst {
		r.swept = now
		maps.DeleteFunc(r.earned, func(_ K, earned time.Time) bool { return earned.Before(now) })
	}
	earned, tracked := r.earned[key]
	owed := max(earned.Sub(now), 0) + r.every
	if owed > r.burst {
		return false
	}
	if tracked || len(r.earned) < MaxAddresses {
		r.earned[key] = now.Add(owed)
	}
	return true
}

// Limiter gives each address a rate. An IPv6 /64 is one address, since one
// customer has the whole of it. The node's own machine has no limit.
type Limiter struct {
	// IPv4 has a table to itself, which a crowd of IPv6 networks cannot fill.
	v4, v6, sites *Rates[netip.Prefix]
}

// NewLimiter allows each address so many turns a second.
func NewLimiter(perSecond int) *Limiter {
	return newLimiter(time.Second/time.Duration(perSecond), Burst)
}

func newLimiter(every, burst time.Duration) *Limiter {
	return &Limiter{NewRates[netip.Prefix](every, burst), NewRates[netip.Prefix](every, burst), NewRates[netip.Prefix](every/SiteShares, burst)}
}

// Allow spends one of an address's turns, if it has any.
func (l *Limiter) Allow(now time.Time, addr netip.Addr) bool {
	own, site := networks(addr)
	if site.IsValid() {
		return l.v6.Allow(now, own) && l.sites.Allow(now, site)
	}
	return !own.IsValid() || l.v4.Allow(now, own)
}
