package links_test

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/orrery/orrery/internal/links"
	"github.com/orrery/orrery/internal/links/framed"
	"github.com/orrery/orrery/transport"
	"github.com/orrery/orrery/transport/native"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var protocols = []string{framed.QUIC, framed.WebTransport, framed.WebSocket}

// patience is how long a test waits for something that must happen.
const patience = 30 * time.Second

// node is a listener with its HTTP server.
type node struct {
	*links.Listener
	mux      *http.ServeMux
	url      string
	accepted chan transport.Link
}

func startNode(t testing.TB, o links.Options) *node {
	t.Helper()
	n := &node{mux: http.NewServeMux(), accepted: make(chan transport.Link, 16)}
	if o.Addr == "" {
		o.Addr = "127.0.0.1:0"
	}
	o.Accept = func(link transport.Link, _ net.Addr) { n.accepted <- link }
	var err error
	n.Listener, err = links.Listen(o)
	must(t, err)
	n.Mount(n.mux)
	n.url = "http://" + n.Addr().String()
	server := &http.Server{Handler: n.mux}
	go func() { _ = server.Serve(n.TCP()) }()
	t.Cleanup(func() {
		server.Close()
		must(t, n.Close())
	})
	return n
}

// connect returns both ends of a new link.
func (n *node) connect(t testing.TB, protocol string) (client, server transport.Link) {
	t.Helper()
	return dial(t, n.url, native.Options{Protocol: protocol}), n.accept(t)
}

func (n *node) accept(t testing.TB) transport.Link {
	t.Helper()
	select {
	case link := <-n.accepted:
		go func() { // so that the listener's Close need not wait for a reader
			<-t.Context().Done()
			link.Close()
		}()
		return link
	case <-time.After(patience):
		t.Fatal("no link was accepted")
		return nil
	}
}

func (n *node) offer(t testing.TB) (offer framed.Offer) {
	t.Helper()
	response, err := http.Get(n.url + framed.OfferPath)
	must(t, err)
	defer http.DefaultClient.CloseIdleConnections()
	defer response.Body.Close()
	must(t, json.NewDecoder(response.Body).Decode(&offer))
	return offer
}

func dial(t testing.TB, url string, o native.Options) transport.Link {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel() // the link must outlive it
	link, err := native.Dialer(url, o)(ctx)
	must(t, err)
	t.Cleanup(func() {
		link.Close()
		<-link.(*framed.Link).Done()
	})
	return link
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func reliable(data []byte) transport.Packet { return transport.Packet{Data: data, Reliable: true} }

// receive gives up, by closing the link, where Receive would wait for ever.
func receive(t testing.TB, link transport.Link) (transport.Packet, error) {
	t.Helper()
	timer := time.AfterFunc(patience, func() { link.Close() })
	p, err := link.Receive()
	if !timer.Stop() {
		t.Fatal("Receive did not return")
	}
	return p, err
}

func expect(t testing.TB, link transport.Link, want transport.Packet) {
	t.Helper()
	got, err := receive(t, link)
	must(t, err)
	if string(got.Data) != string(want.Data) || got.Reliable != want.Reliable {
		t.Fatalf("received %d bytes %.8q (reliable %v), want %d bytes %.8q (reliable %v)",
			len(got.Data), got.Data, got.Reliable, len(want.Data), want.Data, want.Reliable)
	}
}

// ending reads until the link ends, and returns why it did.
func ending(t testing.TB, link transport.Link) error {
	t.Helper()
	for {
		if _, err := receive(t, link); err != nil {
			return err
		}
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	poll := time.NewTicker(2 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(patience); !holds(); <-poll.C {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}
