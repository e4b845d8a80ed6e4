package edge

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"
)

func TestOnlyTrustedProxiesNameTheClient(t *testing.T) {
	proxies, err := ParseProxies([]string{"10.0.0.0/8", " ::1"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ peer, forwarded, want string }{
		{"192.0.2.1:5", "198.51.100.7", "192.0.2.1"},
		{"10.0.0.1:5", "", "10.0.0.1"},
		{"10.0.0.1:5", "198.51.100.7", "198.51.100.7"},
		{"10.0.0.1:5", "127.0.0.1, 198.51.100.7, 10.0.0.2", "198.51.100.7"},
		{"10.0.0.1:5", "127.0.0.1\n198.51.100.7:443", "198.51.100.7"},
		{"10.0.0.1:5", "198.51.100.7, unknown", "10.0.0.1"},
		{"[::1]:5", "::ffff:198.51.100.7", "198.51.100.7"},
	} {
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.RemoteAddr, r.Header["X-Forwarded-For"] = c.peer, strings.Split(c.forwarded, "\n")
		var got netip.Addr
		proxies.Unwrap(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { got = Client(r) })).ServeHTTP(nil, r)
		if got.String() != c.want {
			t.Errorf("%q from %s is %s, want %s", c.forwarded, c.peer, got, c.want)
		}
	}
}

func TestEachAddressHasItsOwnRate(t *testing.T) {
	limiter, now := NewLimiter(2), time.Unix(1e9, 0)
	allowed := func(addr string) (n int) {
		for range 100 {
			if limiter.Allow(now, netip.MustParseAddr(addr)) {
				n++
			}
		}
		return n
	}
	for _, c := range []struct {
		after time.Duration
		addr  string
		want  int
	}{
		{0, "192.0.2.1", 20}, {0, "192.0.2.2", 20}, {time.Second, "192.0.2.1", 2}, {0, "127.0.0.1", 100},
		{0, "2001:db8::1", 20}, {0, "2001:db8::2", 0}, {0, "2001:db8:0:1::1", 20},
	} {
		if now = now.Add(c.after); allowed(c.addr) != c.want {
			t.Errorf("%s did not get %d turns", c.addr, c.want)
		}
	}

	for i, addr := 0, netip.MustParseAddr("10.0.0.0"); i < MaxAddresses; i, addr = i+1, addr.Next() {
		limiter.Allow(now, addr)
	}
	crowded := len(limiter.v4.earned)
	now = now.Add(2 * Burst)
	if allowed("192.0.2.3"); crowded != MaxAddresses || len(limiter.v4.earned) != 1 {
		t.Errorf("it tracked %d addresses, and then %d", crowded, len(limiter.v4.earned))
	}
}

// FuzzForwarded checks that nothing in a client's own header changes who it is taken for.
func FuzzForwarded(f *testing.F) {
	f.Add("127.0.0.1, 10.0.0.2")
	f.Add("[fe80::1%eth0]:443\n::ffff:10.0.0.7,, unknown")
	proxies := Proxies{netip.MustParsePrefix("10.0.0.0/8")}
	f.Fuzz(func(t *testing.T, forged string) {
		client := func(peer, forwarded string) (got netip.Addr) {
			r := &http.Request{RemoteAddr: peer, Header: http.Header{"X-Forwarded-For": strings.Split(forwarded, "\n")}}
			proxies.Unwrap(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { got = Client(r) })).ServeHTTP(nil, r)
			return got
		}
		direct, proxied, named := client("192.0.2.1:5", forged), client("10.0.0.1:5", forged+", 192.0.2.1"), client("10.0.0.1:5", forged)
		if direct != proxied || direct.String() != "192.0.2.1" || !named.IsValid() || named.Is4In6() || named.Zone() != "" {
			t.Fatalf("it is %s directly, %s by a proxy, and %s in a proxy's own words", direct, proxied, named)
		}
	})
}
