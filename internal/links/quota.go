package links

import (
	"hash/maphash"
	"net/netip"
	"time"
)

// quota counts one second's answers to addresses that may be forged, and so in
// fixed memory: addresses that hash alike share a count, and so does an IPv6 network.
type quota struct {
	each, all int
	seed      maphash.Seed

	since  time.Time
	total  int
	counts [4096]uint16
}

func newQuota(each, all int) *quota { return &quota{each: each, all: all, seed: maphash.MakeSeed()} }

func (q *quota) spend(now time.Time, from netip.Addr) bool {
	if now.Sub(q.since) >= time.Second {
		q.since, q.total = now, 0
		clear(q.counts[:])
	}
	if from = from.Unmap(); from.Is6() {
		from = netip.PrefixFrom(from, 64).Masked().Addr()
	}
	count := &q.counts[maphash.Comparable(q.seed, from)%uint64(len(q.counts))]
	if int(*count) >= q.each || q.total >= q.all {
		return false
	}
	*count++
	q.total++
	return true
}
