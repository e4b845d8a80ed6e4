package links

import (
	"context"
	"encoding/binary"
	"net"
	"net/netip"
	"time"
)

// How many STUN requests are answered each second. A sender's address can be
// forged, so these also bound what a node can be made to send to a stranger.
const (
	stunPerAddress = 100
	stunPerNode    = 10_000
)

// From RFC 8489.
const (
	stunHeader       = 20
	stunCookie       = 0x2112a442
	bindingRequest   = 0x0001
	bindingSuccess   = 0x0101
	xorMappedAddress = 0x0020
	maxSTUNRequest   = 548
)

// serveSTUN tells stations the address that their packets come from, which
// they need to reach each other through NATs. QUIC leaves it the packets whose
// first two bits are zero.
func (s *udpServer) serveSTUN(ctx context.Context) {
	// The transport drops such packets until it is first asked for one.
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	_, _, _ = s.transport.ReadNonQUICPacket(cancelled, nil)

	s.serving.Go(func() {
		answers := newQuota(stunPerAddress, stunPerNode)
		var request, response [maxSTUNRequest]byte
		for {
			n, remote, err := s.transport.ReadNonQUICPacket(ctx, request[:])
			if err != nil {
				return
			}
			from := remote.(*net.UDPAddr).AddrPort()
			if isBindingRequest(request[:n]) && mayBeStation(from) && answers.spend(time.Now(), from.Addr()) {
				_, _ = s.transport.WriteTo(appendBinding(response[:0], request[:n], from), remote) // the station asks again
			}
		}
	})
}

// mayBeStation keeps forged requests from being answered to a whole network, or to a well-known service.
func mayBeStation(from netip.AddrPort) bool {
	ip := from.Addr().Unmap()
	return from.Port() >= 1024 && (ip.IsGlobalUnicast() || ip.IsLoopback())
}

func isBindingRequest(p []byte) bool {
	be := binary.BigEndian
	return len(p) >= stunHeader && len(p)%4 == 0 &&
		be.Uint16(p) == bindingRequest && int(be.Uint16(p[2:])) == len(p)-stunHeader && be.Uint32(p[4:]) == stunCookie
}

// appendBinding appends the shortest answer there is: a header and the address.
func appendBinding(dst, request []byte, from netip.AddrPort) []byte {
	be := binary.BigEndian
	mask := request[4:stunHeader] // the cookie, then the transaction's ID
	ip, family := from.Addr().Unmap().AsSlice(), uint16(1)
	if len(ip) == net.IPv6len {
		family = 2
	}
	dst = be.AppendUint16(dst, bindingSuccess)
	dst = be.AppendUint16(dst, uint16(8+len(ip)))
	dst = append(dst, mask...)
	for _, field := range [...]uint16{xorMappedAddress, uint16(4 + len(ip)), family, from.Port() ^ stunCookie>>16} {
		dst = be.AppendUint16(dst, field)
	}
	for i, b := range ip {
		dst = append(dst, b^mask[i])
	}
	return dst
}
