package links

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"io"
	"slices"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/orrery/orrery/internal/links/framed"
)

// alpn names native QUIC links in the TLS handshake.
const alpn = "orrery/1"

const (
	// nodeWindow and stationWindow bound what QUIC holds for a link that is not being
	// read. A node has many links, and is sent little on their streams.
	nodeWindow    = 128 << 10
	stationWindow = 512 << 10

	// maxStreams, of each direction, leaves room for those that HTTP/3 needs.
	maxStreams = 8
)

func quicConfig(receiveWindow uint64) *quic.Config {
	return &quic.Config{
		HandshakeIdleTimeout:           framed.HandshakeTimeout,
		MaxIdleTimeout:                 framed.IdleTimeout,
		KeepAlivePeriod:                framed.IdleTimeout / 2,
		InitialStreamReceiveWindow:     receiveWindow,
		MaxStreamReceiveWindow:         receiveWindow,
		InitialConnectionReceiveWindow: receiveWindow,
		MaxConnectionReceiveWindow:     receiveWindow,
		MaxIncomingStreams:             maxStreams,
		MaxIncomingUniStreams:          maxStreams,
		EnableDatagrams:                true,

		// WebTransport requires these two.
		EnableStreamResetPartialDelivery: true,
		RequireStreamCreditRelease:       true,
	}
}

// hangUp uses HTTP/3's code for a close without error, under both protocols.
func hangUp(conn *quic.Conn) {
	_ = conn.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeNoError), "")
}

func overQUIC(protocol string, conn *quic.Conn, stream io.ReadWriteCloser, d framed.Datagrams) *framed.Link {
	return framed.OverSession(protocol, framed.Session{Stream: stream, Datagrams: d, HangUp: func() { hangUp(conn) }})
}

func dialPinned(ctx context.Context, e framed.Endpoint, protocol string) (*quic.Conn, error) {
	return quic.DialAddr(ctx, e.Address, &tls.Config{
		NextProtos:         []string{protocol},
		InsecureSkipVerify: true, // the hash stands in for a chain of trust
		VerifyConnection: func(s tls.ConnectionState) error {
			if !slices.Contains(e.Hashes, sha256.Sum256(s.PeerCertificates[0].Raw)) {
				return errors.New("the certificate is not one that the server published")
			}
			return nil
		},
	}, quicConfig(stationWindow))
}

// DialQUIC opens a native QUIC link.
func DialQUIC(ctx context.Context, e framed.Endpoint) (*framed.Link, error) {
	conn, err := dialPinned(ctx, e, alpn)
	if err != nil {
		return nil, err
	}
	stream, err := conn.OpenStreamSync(ctx)
	if err != nil {
		hangUp(conn)
		return nil, err
	}
	return overQUIC(framed.QUIC, conn, stream, conn), nil
}

// DialWebTransport opens a link as a browser would.
func DialWebTransport(ctx context.Context, e framed.Endpoint) (*framed.Link, error) {
	conn, err := dialPinned(ctx, e, http3.NextProtoH3)
	if err != nil {
		return nil, err
	}
	dialer := webtransport.Transport{
		DialAddr: func(context.Context, string, *tls.Config, *quic.Config) (*quic.Conn, error) { return conn, nil },
	}
	_, session, err := dialer.Dial(ctx, "https://"+e.Address+framed.LinkPath, nil) //nolint:bodyclose // the body is the session
	if err != nil {
		hangUp(conn)
		return nil, err
	}
	stream, err := session.OpenStreamSync(ctx)
	if err != nil {
		hangUp(conn)
		return nil, err
	}
	return overQUIC(framed.WebTransport, conn, stream, session), nil
}
