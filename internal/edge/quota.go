package edge

import (
	"net/netip"
	"sync"
)

// Quota limits how much of something each address holds at once, and all of
// them together. It is safe for concurrent use.
type Quota struct {
	each, all int64

	mu    sync.Mutex
	held  map[netip.Prefix]int64
	total int64
}

// NewQuota returns one of which nothing is held.
func NewQuota(each, all int64) *Quota {
	return &Quota{each: each, all: all, held: map[netip.Prefix]int64{}}
}

// Take holds n for an address, if there is room. release may be called more than once.
func (q *Quota) Take(addr netip.Addr, n int64) (release func(), ok bool) {
	own, site := networks(addr)
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.total+n > q.all || own.IsValid() && q.held[own]+n > q.each || q.held[site]+n > SiteShares*q.each {
		return nil, false
	}
	q.add(own, site, n)
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.add(own, site, -n)
		n = 0
	}, true
}

func (q *Quota) add(own, site netip.Prefix, n int64) {
	q.total += n
	for _, network := range [...]netip.Prefix{own, site} {
		if q.held[network] += n; q.held[network] == 0 || !network.IsValid() {
			delete(q.held, network)
		}
	}
}
