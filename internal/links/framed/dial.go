package framed

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/orrery/orrery/transport"
)

// The names of the protocols.
const (
	QUIC         = "quic"
	WebTransport = "webtransport"
	WebSocket    = "websocket"
)

// Where a node answers.
const (
	OfferPath = "/v1/links"
	LinkPath  = "/v1/link"
)

const (
	// Version is the version of the offer, and of the framing.
	Version = 1

	// HandshakeTimeout bounds each step of opening a link, at either end.
	HandshakeTimeout = 5 * time.Second

	// minFallback is the least time that UDP gets to prove that it works.
	minFallback = 500 * time.Millisecond

	// hashSize is sha256.Size, without the weight of that package in a browser.
	hashSize = 32
)

// Offer is a node's answer at OfferPath: how to reach it.
type Offer struct {
	Version   int      `json:"version"`
	Protocols []string `json:"protocols"`
	UDPPort   int      `json:"udp_port,omitempty"`
	STUNPort  int      `json:"stun_port,omitempty"`

	// CertificateHashes are SHA-256 hashes in hexadecimal. The node shows one
	// of these certificates on its UDP port.
	CertificateHashes []string `json:"certificate_hashes,omitempty"`

	// Nodes are the URLs of other nodes that have room.
	Nodes []string `json:"nodes,omitempty"`

	// A Full node takes only players who are resuming, and a Draining one nobody.
	Full     bool `json:"full,omitempty"`
	Draining bool `json:"draining,omitempty"`
}

// Endpoint is a node's UDP port, and the certificates to trust there.
type Endpoint struct {
	Address string // host:port
	Hashes  [][hashSize]byte
}

// Plan is how a platform reaches a node. Dial puts its steps in order.
type Plan struct {
	ServerURL     string
	Protocol      string        // the only one to try, if not empty
	FallbackAfter time.Duration // zero to judge by how long the offer took

	// Known is what earlier dials learned. Dial needs it.
	Known *Known

	Fetch     func(ctx context.Context, url string) (Offer, error)
	UDP       func(ctx context.Context, e Endpoint) (*Link, error)
	WebSocket func(ctx context.Context, url string) (*Link, error)
}

// ParseServer checks a node's URL, and drops the parts that must not be sent.
func ParseServer(serverURL string) (*url.URL, error) {
	server, err := url.Parse(serverURL)
	if err != nil || server.Hostname() == "" || server.Scheme != "http" && server.Scheme != "https" {
		return nil, fmt.Errorf("the server's URL is %q: want one like http://127.0.0.1:7350", serverURL)
	}
	server.User, server.RawQuery, server.Fragment = nil, "", ""
	return server, nil
}

// Dial is a transport.Dialer. It fetches the offer each time, because a node
// that has restarted has new certificates.
func (p Plan) Dial(ctx context.Context) (transport.Link, error) {
	server, err := ParseServer(p.ServerURL)
	if err != nil {
		return nil, err
	}
	link, err := p.connect(ctx, server)
	if err != nil {
		if ctx.Err() != nil {
			err = ctx.Err()
		}
		return nil, fmt.Errorf("connecting to %s: %w", server, err)
	}
	return link.Start(), nil
}

func (p Plan) connect(ctx context.Context, server *url.URL) (*Link, error) {
	chosen, err := p.choose(ctx, server)
	if err != nil {
		return nil, err
	}
	link, err := p.open(ctx, chosen.node, chosen.offer, chosen.took)
	p.Known.rank(chosen.node, err == nil)
	return link, err
}

func (p Plan) open(ctx context.Context, server *url.URL, offer Offer, took time.Duration) (*Link, error) {
	if p.Protocol == WebSocket {
		return p.overWebSocket(ctx, server)
	}
	if p.Protocol != "" {
		return p.overUDP(ctx, server, offer, HandshakeTimeout)
	}

	patience := p.FallbackAfter
	if patience <= 0 {
		// The offer took at least one round trip, and WebTransport takes three.
		patience = min(minFallback+3*took, HandshakeTimeout)
	}
	link, udpErr := p.overUDP(ctx, server, offer, patience)
	if udpErr == nil {
		return link, nil
	}
	link, err := p.overWebSocket(ctx, server)
	if err != nil {
		return nil, fmt.Errorf("%w; %w", udpErr, err)
	}
	return link, nil
}

// Offer fetches a node's offer. Of the plan it needs only Fetch.
func (p Plan) Offer(ctx context.Context, server *url.URL) (Offer, error) {
	ctx, cancel := context.WithTimeout(ctx, HandshakeTimeout)
	defer cancel()
	offer, err := p.Fetch(ctx, server.JoinPath(OfferPath).String())
	if err != nil {
		return Offer{}, fmt.Errorf("%s: %w", OfferPath, err)
	}
	if offer.Version != Version {
		return Offer{}, fmt.Errorf("%s: the server speaks version %d, and this client %d", OfferPath, offer.Version, Version)
	}
	return offer, nil
}

func (p Plan) overUDP(ctx context.Context, server *url.URL, offer Offer, patience time.Duration) (*Link, error) {
	if offer.UDPPort == 0 {
		return nil, errors.New("the server has no UDP port")
	}
	host := server.Host
	if port := server.Port(); port != "" {
		host = host[:len(host)-len(port)-1]
	}
	if host == "localhost" {
		host = "127.0.0.1" // for UDP, Chromium would try only ::1
	}
	e := Endpoint{Address: fmt.Sprintf("%s:%d", host, offer.UDPPort)}
	for _, text := range offer.CertificateHashes {
		hash, err := hex.DecodeString(text)
		if err != nil || len(hash) != hashSize {
			return nil, fmt.Errorf("%s: %q is not a SHA-256 hash", OfferPath, text)
		}
		e.Hashes = append(e.Hashes, [hashSize]byte(hash))
	}

	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	link, err := p.UDP(ctx, e)
	if err != nil {
		return nil, fmt.Errorf("over UDP port %d: %w", offer.UDPPort, err)
	}
	return link, nil
}

func (p Plan) overWebSocket(ctx context.Context, server *url.URL) (*Link, error) {
	u := server.JoinPath(LinkPath)
	u.Scheme = "ws" + u.Scheme[len("http"):]
	ctx, cancel := context.WithTimeout(ctx, HandshakeTimeout)
	defer cancel()
	link, err := p.WebSocket(ctx, u.String())
	if err != nil {
		return nil, fmt.Errorf("over WebSocket: %w", err)
	}
	return link, nil
}
