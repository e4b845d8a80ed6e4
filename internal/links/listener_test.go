package links_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/quic-go/quic-go"

	"github.com/orrery/orrery/internal/links"
	"github.com/orrery/orrery/internal/links/framed"
	"github.com/orrery/orrery/transport"
	"github.com/orrery/orrery/transport/native"
)

func TestOffer(t *testing.T) {
	n := startNode(t, links.Options{})
	w := httptest.NewRecorder()
	n.mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/v1/links", nil))
	hashes := n.offer(t).CertificateHashes
	want := fmt.Sprintf(`{"version":1,"protocols":["quic","webtransport","websocket"],"udp_port":%d,"stun_port":%[1]d,"certificate_hashes":[%q,%q]}`+"\n",
		n.Addr().(*net.TCPAddr).Port, hashes[0], hashes[1])
	if w.Body.String() != want {
		t.Errorf("the offer is\n%swant\n%s", w.Body, want)
	}
	if h := w.Header(); h.Get("Cache-Control") != "no-store" || h.Get("Access-Control-Allow-Origin") != "*" {
		t.Errorf("its headers are %v", h)
	}
}

func TestQUICComesFirst(t *testing.T) {
	link := dial(t, startNode(t, links.Options{}).url+"/", native.Options{FallbackAfter: patience})
	if link.Protocol() != framed.QUIC {
		t.Fatalf("connected by %s", link.Protocol())
	}
}

// withOffer serves n under a new URL with a path, and with its offer changed.
func withOffer(t *testing.T, n *node, change func(*framed.Offer)) string {
	offer := n.offer(t)
	change(&offer)
	mux := http.NewServeMux()
	mux.Handle("/game/", http.StripPrefix("/game", n.mux))
	mux.HandleFunc("/game/v1/links", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(offer) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL + "/game"
}

func listenUDP(t *testing.T) *net.UDPConn {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	t.Cleanup(func() { socket.Close() })
	return socket
}

func TestFallsBackWhenUDPIsDead(t *testing.T) {
	t.Parallel()
	n := startNode(t, links.Options{})
	url := withOffer(t, n, func(o *framed.Offer) { o.UDPPort = listenUDP(t).LocalAddr().(*net.UDPAddr).Port })
	link := dial(t, url, native.Options{})
	if link.Protocol() != framed.WebSocket {
		t.Fatalf("connected by %s", link.Protocol())
	}
	must(t, link.Send(reliable([]byte("hello"))))
	expect(t, n.accept(t), reliable([]byte("hello")))
}

func TestUnpublishedCertificateIsRefused(t *testing.T) {
	n := startNode(t, links.Options{})
	url := withOffer(t, n, func(o *framed.Offer) { o.CertificateHashes = []string{strings.Repeat("ab", 32)} })
	for _, protocol := range []string{framed.QUIC, framed.WebTransport} {
		_, err := native.Dialer(url, native.Options{Protocol: protocol})(t.Context())
		if err == nil || !strings.Contains(err.Error(), "not one that the server published") {
			t.Errorf("%s: %v", protocol, err)
		}
	}
}

func TestDialErrorsNameTheCause(t *testing.T) {
	n := startNode(t, links.Options{})
	for _, c := range []struct{ url, protocol, want string }{
		{n.Addr().String(), "", "want one like http://"},
		{n.url, "smoke", `unknown protocol "smoke"`},
		{n.url + "/elsewhere", "", "status 404"},
		{withOffer(t, n, func(o *framed.Offer) { o.Version = 2 }), "", "speaks version 2"},
		{withOffer(t, n, func(o *framed.Offer) { o.UDPPort = 0 }), "quic", "no UDP port"},
		{withOffer(t, n, func(o *framed.Offer) { o.CertificateHashes[0] = "abcd" }), "quic", "not a SHA-256 hash"},
	} {
		_, err := native.Dialer(c.url, native.Options{Protocol: c.protocol})(t.Context())
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v, want %q", c.url, err, c.want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := native.Dialer(n.url, native.Options{})(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled dial: %v", err)
	}
}

func TestHTTPS(t *testing.T) {
	n := startNode(t, links.Options{})
	server := httptest.NewTLSServer(n.mux)
	defer server.Close()
	trust := server.Client().Transport.(*http.Transport).TLSClientConfig
	for _, protocol := range protocols {
		from, to := dial(t, server.URL, native.Options{Protocol: protocol, TLS: trust}), n.accept(t)
		testCloseFlushes(t, from, to)
	}
}

func TestCarriesOnWithoutUDP(t *testing.T) {
	var log bytes.Buffer
	var addr string
	eventually(t, "a port is taken for UDP and free for TCP", func() bool {
		addr = listenUDP(t).LocalAddr().String()
		tcp, err := net.Listen("tcp", addr)
		return err == nil && tcp.Close() == nil
	})
	n := startNode(t, links.Options{Addr: addr, Log: slog.New(slog.NewTextHandler(&log, nil))})
	if !strings.Contains(log.String(), "WebSocket alone") {
		t.Errorf("the log is %q", &log)
	}
	if offered := n.offer(t).Protocols; !slices.Equal(offered, []string{framed.WebSocket}) {
		t.Errorf("it offers %v", offered)
	}
	client, server := n.connect(t, "")
	testCloseUnblocks(t, client, server)
}

func TestMaxLinks(t *testing.T) {
	for _, protocol := range protocols {
		t.Run(protocol, func(t *testing.T) {
			n := startNode(t, links.Options{MaxLinks: 2})
			first, firstServer := n.connect(t, protocol)
			second, secondServer := n.connect(t, protocol)
			for _, other := range protocols {
				if _, err := native.Dialer(n.url, native.Options{Protocol: other})(t.Context()); err == nil || errors.Is(err, context.DeadlineExceeded) {
					t.Fatalf("a third link, by %s: %v, want a refusal", other, err)
				}
			}
			testCloseUnblocks(t, first, firstServer)
			eventually(t, "there is room again", func() bool {
				third, err := native.Dialer(n.url, native.Options{Protocol: protocol})(t.Context())
				if err == nil {
					testCloseUnblocks(t, third, n.accept(t))
				}
				return err == nil
			})
			testCloseUnblocks(t, second, secondServer)
		})
	}
}

func TestCloseEndsLinksAndFreesPorts(t *testing.T) {
	n := startNode(t, links.Options{})
	var clients []transport.Link
	goodbye := reliable([]byte("restarting"))
	for _, protocol := range protocols {
		client, server := n.connect(t, protocol)
		must(t, server.Send(goodbye))
		clients = append(clients, client)
	}
	go n.Close()
	for _, client := range clients {
		expect(t, client, goodbye)
		if err := ending(t, client); !errors.Is(err, transport.ErrClosed) || errors.Is(err, framed.ErrIdle) {
			t.Errorf("%s: %v", client.Protocol(), err)
		}
	}
	must(t, n.Close())
	startNode(t, links.Options{Addr: n.Addr().String()}).connect(t, framed.QUIC)
}

func TestIdleClientNoticesRestart(t *testing.T) {
	secret := []byte("the node's own")
	n := startNode(t, links.Options{Secret: secret})
	client, _ := n.connect(t, framed.QUIC)
	n.Crash()
	startNode(t, links.Options{Addr: n.Addr().String(), Secret: secret})
	for range framed.KeepAlive / framed.TickPeriod {
		client.(*framed.Link).Tick()
	}
	err := ending(t, client)
	if _, ok := errors.AsType[*quic.StatelessResetError](err); !ok {
		t.Fatalf("the link ended with %v, want a stateless reset", err)
	}
}

// BenchmarkEcho counts both ends of a round trip.
func BenchmarkEcho(b *testing.B) {
	for _, protocol := range protocols {
		b.Run(protocol, func(b *testing.B) {
			client, server := startNode(b, links.Options{}).connect(b, protocol)
			go func() {
				for p, err := server.Receive(); err == nil; p, err = server.Receive() {
					_ = server.Send(p)
				}
			}()
			p := reliable(make([]byte, 64))
			b.ReportAllocs()
			for b.Loop() {
				must(b, client.Send(p))
				_, err := client.Receive()
				must(b, err)
			}
		})
	}
}
