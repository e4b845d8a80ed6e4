// Package edge is what a node needs to face the internet, or a load balancer:
// its clients' true addresses, limits for each, deadlines for the slow, and a
// certificate that can be renewed while it runs. It imports nothing of Orrery's.
package edge

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies are the addresses whose X-Forwarded-For is believed.
type Proxies []netip.Prefix

// ParseProxies reads addresses and CIDR ranges.
func ParseProxies(texts []string) (proxies Proxies, err error) {
	for _, text := range texts {
		text = strings.TrimSpace(text)
		prefix, err := netip.ParsePrefix(text)
		if addr, notOne := netip.ParseAddr(text); notOne == nil {
			prefix, err = addr.Unmap().Prefix(addr.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("the trusted proxy %q is not an address, or a range such as 10.0.0.0/8", text)
		}
		proxies = append(proxies, prefix)
	}
	return proxies, nil
}

func (p Proxies) trust(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}

// Unwrap gives next requests whose RemoteAddr is the client's, with port 0 if it came by a proxy.
func (p Proxies) Unwrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if client := Client(r); p.trust(client) {
			// Each proxy appends, so all that is left of the last stranger is that stranger's own word.
			for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
				addr := parseHop(strings.TrimSpace(hop))
				if !addr.IsValid() || !p.trust(client) {
					break
				}
				client = addr
			}
			r = r.WithContext(r.Context())
			r.RemoteAddr = netip.AddrPortFrom(client, 0).String()
		}
		next.ServeHTTP(w, r)
	})
}

// Client returns the address that a request came from.
func Client(r *http.Request) netip.Addr { return parseHop(r.RemoteAddr) }

// Proxied reports whether a request that has been unwrapped came by a trusted proxy.
func Proxied(r *http.Request) bool { return strings.HasSuffix(r.RemoteAddr, ":0") }

// parseHop reads an address, with or without a port.
func parseHop(text string) netip.Addr {
	addr, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text) // or else it is the zero Addr
		addr = withPort.Addr()
	}
	return addr.Unmap().WithZone("")
}
