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

	// MaxAddresses is how many a Limiter tracks. Others go unlimited until there is room.
	MaxAddresses = 1 << 16
)

// Limiter gives each address a rate. An IPv6 /64 is one address, since one
// customer has the whole of it. Loopback has no limit.
type Limiter struct {
	every time.Duration

	mu     sync.Mutex
	earned map[netip.Addr]time.Time // by when all that it has spent will have been earned
	swept  time.Time
}

// NewLimiter allows each address so many turns a second.
func NewLimiter(perSecond int) *Limiter {
	return &Limiter{every: time.Second / time.Duration(perSecond), earned: map[netip.Addr]time.Time{}}
}

// Allow spends one of an address's turns, if it has any.
func (l *Limiter) Allow(now time.Time, addr netip.Addr) bool {
	if addr.IsLoopback() {
		return true
	}
	if addr.Is6() {
		addr = netip.PrefixFrom(addr, 64).Masked().Addr()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.swept) > Burst {
		l.swept = now
		maps.DeleteFunc(l.earned, func(_ netip.Addr, earned time.Time) bool { return earned.Before(now) })
	}
	earned, tracked := l.earned[addr]
	owed := max(earned.Sub(now), 0) + l.every
	if owed > Burst {
		return false
	}
	if tracked || len(l.earned) < MaxAddresses {
		l.earned[addr] = now.Add(owed)
	}
	return true
}
