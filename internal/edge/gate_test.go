package edge

import (
	"fmt"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"
)

func TestAQuotaIsForAnAddressItsSiteAndAll(t *testing.T) {
	q := NewQuota(10, 200)
	var releases []func()
	taken := func(format string, addresses int) (n int) {
		for i := range 20 * addresses {
			if release, ok := q.Take(netip.MustParseAddr(fmt.Sprintf(format, 1+i%addresses)), 1); ok {
				n, releases = n+1, append(releases, release, release)
			}
		}
		return n
	}
	got := [...]int{
		taken("192.0.2.%d", 1), taken("::ffff:192.0.2.%d", 1), taken("2001:db8::%d", 5), taken("2001:db8:1:%d::", 50),
		taken("127.0.0.%d", 1), taken("198.51.100.%d", 50),
	}
	if want := [...]int{10, 0, 10, 10 * SiteShares, 20, 80}; got != want {
		t.Errorf("an address, its IPv6 form, a /64, a /48, this machine and a crowd took %d, want %d", got, want)
	}
	for _, release := range releases {
		release()
	}
	if len(q.held) != 0 || q.total != 0 {
		t.Errorf("%d are still held, by %v", q.total, q.held)
	}
}

func TestASiteSharesARate(t *testing.T) {
	limiter, now, allowed := NewLimiter(1), time.Unix(1e9, 0), 0
	for i := range 1000 {
		if limiter.Allow(now, netip.MustParseAddr(fmt.Sprintf("2001:db8:0:%x::", i))) {
			allowed++
		}
	}
	if want := SiteShares * int(Burst.Seconds()); allowed != want {
		t.Errorf("a thousand networks of one site had %d turns, want %d", allowed, want)
	}
}

func TestAGateHasRoomForAPartyAndNoLimitForAProxy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const players = 500
		party, proxy, refusals := netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("10.0.0.1"), 0
		g := NewGate(players, 1e6, Proxies{netip.MustParsePrefix("10.0.0.0/8")}, func(netip.Addr, string) { refusals++ })
		// Each player's browser fetches the page's files over six connections, opens a link, and keeps two streams open.
		arrive := func(client netip.Addr) {
			for range players {
				for i := range 7 {
					if release, ok := g.take(g.connections, client); ok && i >= 3 {
						release()
					}
				}
				g.Link(client)
				for i := range 80 {
					if release, ok := g.Request(client); ok && i >= 2 {
						release()
					}
				}
			}
		}
		arrive(party)
		time.Sleep(2 * Burst)
		arrive(party) // again, while all that the first time opened is yet to time out
		for range 10 {
			arrive(proxy)
		}
		if refusals != 0 {
			t.Errorf("there were %d refusals", refusals)
		}
		time.Sleep(Burst)
		if _, ok := g.Link(party); ok || refusals != 1 {
			t.Error("one link too many was let in")
		}
	})
}

func TestWhatIsGivenBackStillCountsAgainstARate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewGate(1, 1e6, nil, func(netip.Addr, string) {})
		allowed := func(take func(netip.Addr) (func(), bool)) (n time.Duration) {
			for range 1000 {
				if release, ok := take(netip.MustParseAddr("192.0.2.1")); ok {
					release()
					n++
				}
			}
			return n
		}
		if links, requests := allowed(g.Link), allowed(g.Request); links != SaveFor/OpenEvery || requests != SaveFor/RequestEvery {
			t.Errorf("one player had %d links and %d requests", links, requests)
		}
	})
}
