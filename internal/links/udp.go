package links

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/orrery/orrery/internal/links/framed"
)

const maxConnectHeader = 16 << 10

// How many handshakes a second may begin before the sender has shown that its
// address is its own. Each is answered with up to three times its size. Any more
// get a Retry, which is smaller than what came and costs the node no memory.
const (
	unprovenPerAddress = 10
	unprovenPerNode    = 200
)

// udpServer serves native QUIC and WebTransport on one socket, and tells them
// apart by ALPN. Either way, a connection carries one link.
type udpServer struct {
	listener     *Listener
	certificates certificates
	transport    *quic.Transport
	web          *webtransport.Server
	handshakes   sync.Map // *quic.Conn to the *time.Timer that hangs up unless it becomes a link
	stop         context.CancelFunc
	serving      sync.WaitGroup
}

// connKey finds a WebTransport request's connection in its context.
type connKey struct{}

// admittedKey is in the context of a connection that has been counted against its address.
type admittedKey struct{}

func serveUDP(l *Listener, socket *net.UDPConn) (*udpServer, error) {
	s := &udpServer{listener: l}
	unproven := newQuota(unprovenPerAddress, unprovenPerNode)
	s.transport = &quic.Transport{
		Conn:               socket,
		ConnectionIDLength: 8,
		StatelessResetKey:  resetKey(l.options.Secret, socket.LocalAddr()),
		ConnContext:        s.reserve,
		// Handshakes from forged addresses must not be able to fill the node.
		VerifySourceAddress: func(from net.Addr) bool {
			return l.slots.Load() > int64(l.options.MaxLinks/2) || !unproven.spend(time.Now(), addressOf(from))
		},
	}
	s.web = &webtransport.Server{
		CheckOrigin: func(*http.Request) bool { return true }, // as for Mount
		H3: &http3.Server{
			Handler:        http.HandlerFunc(s.serveWebTransport),
			MaxHeaderBytes: maxConnectHeader,
			ConnContext: func(ctx context.Context, conn *quic.Conn) context.Context {
				return context.WithValue(ctx, connKey{}, conn)
			},
		},
	}
	incoming, err := s.transport.Listen(&tls.Config{
		NextProtos:     []string{alpn, http3.NextProtoH3},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.certificates.at(time.Now()) },
		// Clients check the certificate's hash, which a resumed session would skip.
		SessionTicketsDisabled: true,
	}, quicConfig(nodeWindow))
	if err != nil {
		return nil, err
	}

	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	s.serveSTUN(ctx)
	s.serving.Go(func() {
		defer incoming.Close()
		for {
			conn, err := incoming.Accept(ctx)
			if err != nil {
				if ctx.Err() == nil {
					l.options.Log.Error("the UDP port has failed", "error", err)
				}
				return
			}
			s.serving.Go(func() { s.serve(ctx, conn) })
		}
	})
	return s, nil
}

// resetKey differs between nodes that share a secret. Otherwise one node could
// be asked for the reset that ends a link on another (RFC 9000, section 21.11).
func resetKey(secret []byte, addr net.Addr) *quic.StatelessResetKey {
	if len(secret) == 0 {
		return nil
	}
	host, _ := os.Hostname() // without it, the address still counts
	mac := hmac.New(sha256.New, secret)
	fmt.Fprintf(mac, "orrery stateless reset %q %s", host, addr)
	return (*quic.StatelessResetKey)(mac.Sum(nil))
}

// reserve holds a slot for as long as a connection lasts, or refuses it.
func (s *udpServer) reserve(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	if !s.listener.takeSlot() {
		return nil, errFull
	}
	if client.AddrVerified {
		if !s.count(ctx, client.RemoteAddr) {
			s.listener.freeSlot()
			return nil, errCrowded
		}
		ctx = context.WithValue(ctx, admittedKey{}, true)
	}
	context.AfterFunc(ctx, s.listener.freeSlot)
	return ctx, nil
}

// count holds a connection against its address until its context ends, if there is room.
func (s *udpServer) count(ctx context.Context, client net.Addr) bool {
	release, ok := s.listener.options.Admit(addressOf(client))
	if ok {
		context.AfterFunc(ctx, release)
	}
	return ok
}

func addressOf(client net.Addr) netip.Addr { return client.(*net.UDPAddr).AddrPort().Addr() }

func (s *udpServer) serve(ctx context.Context, conn *quic.Conn) {
	if conn.Context().Value(admittedKey{}) == nil && !s.count(conn.Context(), conn.RemoteAddr()) {
		hangUp(conn)
		return
	}
	defer context.AfterFunc(ctx, func() { hangUp(conn) })()
	s.handshakes.Store(conn, time.AfterFunc(framed.HandshakeTimeout, func() { hangUp(conn) }))
	defer s.settle(conn)

	if conn.ConnectionState().TLS.NegotiatedProtocol != alpn {
		if err := s.web.ServeQUICConn(conn); err != nil {
			s.listener.options.Log.Debug("HTTP/3 refused", "remote", conn.RemoteAddr(), "error", err)
		}
		hangUp(conn)
		return
	}
	if stream, err := conn.AcceptStream(conn.Context()); err == nil && s.settle(conn) {
		s.listener.admit(overQUIC(framed.QUIC, conn, stream, conn), conn.RemoteAddr())
	}
}

// settle ends a connection's handshake. It reports true once, if that was in time.
func (s *udpServer) settle(conn *quic.Conn) bool {
	timer, ok := s.handshakes.LoadAndDelete(conn)
	return ok && timer.(*time.Timer).Stop()
}

func (s *udpServer) serveWebTransport(w http.ResponseWriter, r *http.Request) {
	conn := r.Context().Value(connKey{}).(*quic.Conn)
	if _, opening := s.handshakes.Load(conn); !opening {
		hangUp(conn) // it has its link, and more requests would count against nothing
		return
	}
	if r.URL.Path != framed.LinkPath {
		http.NotFound(w, r)
		return
	}
	session, err := s.web.Upgrade(w, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	stream, err := session.AcceptStream(conn.Context())
	if err != nil || !s.settle(conn) {
		hangUp(conn)
		return
	}
	s.listener.admit(overQUIC(framed.WebTransport, conn, stream, session), conn.RemoteAddr())
}

func (s *udpServer) close() error {
	s.stop()
	s.serving.Wait()
	return errors.Join(s.web.Close(), s.transport.Close(), s.transport.Conn.Close())
}
