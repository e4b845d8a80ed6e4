// Package native dials a node from any program but a browser's: over QUIC, or
// over WebSocket where UDP is blocked.
//
// It imports the network stack, and nothing of the netcode or the backend.
package native

import (
	"context"
	"crypto/tls"
	"fmt"
	"time"

	"github.com/orrery/orrery/internal/links"
	"github.com/orrery/orrery/internal/links/framed"
	"github.com/orrery/orrery/transport"
)

// Options configures a dialer. The zero value suits most games.
type Options struct {
	// Protocol, if set, is the only one tried: "quic", "webtransport" or "websocket".
	Protocol string

	// FallbackAfter is how long QUIC gets before WebSocket is tried. Zero
	// means half a second, and longer on a slow network.
	FallbackAfter time.Duration

	// TLS configures connections to an https URL, for example to trust a
	// private authority. It may be nil.
	TLS *tls.Config
}

// Dialer returns a dialer for the node at serverURL, such as
// "http://127.0.0.1:7350". A dial's context bounds the dial, not the link.
//
// The dialer learns the cluster's other nodes, and turns to them when its own
// is full, draining or gone. So keep it from one dial to the next.
//
// QUIC trusts only the certificates that serverURL publishes, so a link is as
// authentic as that URL: use https beyond your own network.
func Dialer(serverURL string, o Options) transport.Dialer {
	known := new(framed.Known)
	return func(ctx context.Context) (transport.Link, error) {
		client := links.NewClient(o.TLS)
		defer client.CloseIdleConnections()
		plan := framed.Plan{
			ServerURL:     serverURL,
			Protocol:      o.Protocol,
			FallbackAfter: o.FallbackAfter,
			Known:         known,
			Fetch:         client.Fetch,
			UDP:           links.DialQUIC,
			WebSocket:     client.DialWebSocket,
		}
		switch o.Protocol {
		case "", framed.QUIC, framed.WebSocket:
		case framed.WebTransport:
			plan.UDP = links.DialWebTransport
		default:
			return nil, fmt.Errorf("unknown protocol %q: want quic, webtransport or websocket", o.Protocol)
		}
		return plan.Dial(ctx)
	}
}
