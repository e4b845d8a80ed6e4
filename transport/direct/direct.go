// Package direct links stations to each other by WebRTC data channels, from any
// program but a browser's. Its links work with those of transport/browser.
//
// It is apart from transport/native so that only a program that wants direct
// links carries a WebRTC stack. It imports nothing of the netcode or the backend.
package direct

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"

	"github.com/orrery/orrery/internal/links"
	"github.com/orrery/orrery/internal/links/framed"
	"github.com/orrery/orrery/internal/links/rendezvous"
	"github.com/orrery/orrery/transport"
	"github.com/orrery/orrery/transport/native"
)

// maxChecks is how often an unanswered check is repeated, 200 ms apart, from
// each of this machine's sockets to each address that the other end names.
const maxChecks = 15

// Connector returns a connector for stations of the node at serverURL. It takes
// the options of that node's dialer, of which it needs only TLS.
//
// That node is the only STUN server that it asks. If the node is on loopback, it
// uses no other address.
func Connector(serverURL string, o native.Options) transport.Connector {
	return &connector{serverURL, o}
}

type connector struct {
	serverURL string
	options   native.Options
}

func (c *connector) Connect(ctx context.Context, m transport.Meeting) (transport.PeerLink, error) {
	scope, stun, err := c.survey(ctx)
	if err != nil {
		return nil, err
	}
	l, err := newLink(settings(scope), stun)
	if err != nil {
		return nil, err
	}
	if err = rendezvous.Meet(ctx, m, l, scope); err == nil {
		err = l.await(ctx)
	}
	if err != nil {
		_ = l.Close()
		return nil, fmt.Errorf("opening a direct link: %w", err)
	}
	return l, nil
}

// survey finds where the node is, and its STUN server if it has one.
func (c *connector) survey(ctx context.Context) (scope rendezvous.Scope, stun []webrtc.ICEServer, err error) {
	server, err := framed.ParseServer(c.serverURL)
	if err != nil {
		return scope, nil, err
	}
	host := server.Hostname()
	if rendezvous.IsLoopback(host) {
		return rendezvous.Scope{Loopback: true}, nil, nil
	}
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil || slices.ContainsFunc(addresses, netip.Addr.IsLoopback) {
		return rendezvous.Scope{Loopback: true}, nil, err
	}
	client := links.NewClient(c.options.TLS)
	defer client.CloseIdleConnections()
	offer, err := framed.Plan{Fetch: client.Fetch}.Offer(ctx, server)
	if offer.STUNPort != 0 {
		stun = []webrtc.ICEServer{{URLs: []string{"stun:" + net.JoinHostPort(host, strconv.Itoa(offer.STUNPort))}}}
	}
	return scope, stun, err
}

func settings(scope rendezvous.Scope) (s webrtc.SettingEngine) {
	inScope := func(ip net.IP) bool {
		address, _ := netip.AddrFromSlice(ip)
		return scope.Holds(address)
	}
	s.SetIPFilter(inScope)
	s.SetRemoteIPFilter(inScope)
	s.SetIncludeLoopbackCandidate(scope.Loopback)
	s.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	s.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	s.SetICEMaxBindingRequests(maxChecks)
	s.SetSTUNGatherTimeout(rendezvous.GatherFor)
	s.LoggerFactory = &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}

	// The netcode paces itself. SCTP's answer to loss, which is to all but stop
	// for a second or more, would only push the game on to the relay.
	s.SetSCTPMinCwnd(framed.DatagramBacklog)
	s.SetSCTPRTOMax(time.Second)
	s.SetSCTPMaxReceiveBufferSize(maxUnread * transport.MaxDatagram)
	return s
}
