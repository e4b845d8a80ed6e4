package edge

import "net/netip"

// SiteShares is how many addresses' worth an IPv6 /48 gets. Anyone can have one,
// and with it 65,536 of the /64s that count as an address.
const SiteShares = 8

// networks returns what an address is counted under: itself or its IPv6 /64, and
// for IPv6 its /48 too. Both are zero for the node's own machine, which has no
// limits, and for the zero Addr.
func networks(addr netip.Addr) (own, site netip.Prefix) {
	switch addr = addr.Unmap(); {
	case !addr.IsValid() || addr == netip.IPv6Loopback() || addr == netip.AddrFrom4([4]byte{127, 0, 0, 1}):
		return own, site
	case addr.Is4():
		return netip.PrefixFrom(addr, 32), site
	}
	return netip.PrefixFrom(addr, 64).Masked(), netip.PrefixFrom(addr, 48).Masked()
}
