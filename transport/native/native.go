// Package native dials a node from any program but a browser's: over QUIC, or
// over WebSocket where UDP is blocked.
//
// It imports the network stack, and nothing of the netcode or the backend.
package native

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/orrery/orrery/internal/links"
	"github.com/orrery/orrery/internal/links/framed"
	"github.com/orrery/orrery/transport"
)

// maxOffer is how much of a node's offer is read, in bytes.
const maxOffer = 16 << 10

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
// QUIC trusts only the certificates that serverURL publishes, so a link is as
// authentic as that URL: use https beyond your own network.
func Dialer(serverURL string, o Options) transport.Dialer {
	return func(ctx context.Context) (transport.Link, error) {
		client := links.NewClient(&http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: o.TLS.Clone()})
		defer client.CloseIdleConnections()
		plan := framed.Plan{
			ServerURL:     serverURL,
			Protocol:      o.Protocol,
			FallbackAfter: o.FallbackAfter,
			Fetch:         func(ctx context.Context, url string) (framed.Offer, error) { return fetch(ctx, client.Client, url) },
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

func fetch(ctx context.Context, client *http.Client, url string) (offer framed.Offer, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return offer, err
	}
	response, err := client.Do(request)
	if err != nil {
		return offer, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return offer, fmt.Errorf("status %d: is this an Orrery node?", response.StatusCode)
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxOffer)).Decode(&offer); err != nil {
		return offer, fmt.Errorf("%w: is this an Orrery node?", err)
	}
	return offer, nil
}
