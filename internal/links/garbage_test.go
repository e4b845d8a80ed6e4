package links_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/quic-go/quic-go"
	"github.com/quic-go/webtransport-go"

	"github.com/orrery/orrery/internal/links"
	"github.com/orrery/orrery/internal/links/framed"
	"github.com/orrery/orrery/transport"
)

// rawClient connects as docs/transports.md says, with none of our client's code.
func rawClient(t *testing.T, n *node, protocol string) io.Writer {
	t.Helper()
	switch protocol {
	case framed.QUIC:
		stream, err := rawQUIC(t, n).OpenStream()
		must(t, err)
		return stream
	case framed.WebTransport:
		dialer := webtransport.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
		_, session, err := dialer.Dial(t.Context(), "https://"+n.Addr().String()+"/v1/link", nil) //nolint:bodyclose // the body is the session
		must(t, err)
		t.Cleanup(func() { _ = session.CloseWithError(0, "") })
		stream, err := session.OpenStream()
		must(t, err)
		return stream
	default:
		return websocket.NetConn(t.Context(), rawWebSocket(t, n), websocket.MessageBinary)
	}
}

func rawQUIC(t *testing.T, n *node) *quic.Conn {
	t.Helper()
	conn, err := quic.DialAddr(t.Context(), n.Addr().String(),
		&tls.Config{InsecureSkipVerify: true, NextProtos: []string{"orrery/1"}}, &quic.Config{EnableDatagrams: true})
	must(t, err)
	t.Cleanup(func() { _ = conn.CloseWithError(0, "") })
	return conn
}

func rawWebSocket(t *testing.T, n *node) *websocket.Conn {
	t.Helper()
	ws, _, err := websocket.Dial(t.Context(), n.url+"/v1/link", &websocket.DialOptions{ //nolint:bodyclose // the library closes it
		HTTPHeader: map[string][]string{"Origin": {"https://game.example"}},
	})
	must(t, err)
	t.Cleanup(func() { _ = ws.CloseNow() })
	return ws
}

func TestGarbageEndsTheLink(t *testing.T) {
	const good = "\x03\x00\x00\x00" + "\x01\x00\x00\x02hi" + "\x02\x00\x00\x01!"
	garbage := map[string]string{
		"zeros":              "\x00\x00\x00\x00",
		"text":               "GET / HTTP/1.1\r\n",
		"reliable too large": "\x01\x04\x00\x01",
		"datagram too large": "\x02\x00\x04\x4d",
	}
	for _, protocol := range protocols {
		for name, bad := range garbage {
			t.Run(protocol+"/"+name, func(t *testing.T) {
				n := startNode(t, links.Options{})
				_, err := io.WriteString(rawClient(t, n, protocol), good+bad)
				must(t, err)
				link := n.accept(t)
				expect(t, link, reliable([]byte("hi")))
				expect(t, link, transport.Packet{Data: []byte("!")})
				if _, err := receive(t, link); !errors.Is(err, framed.ErrMalformed) || !errors.Is(err, transport.ErrClosed) {
					t.Fatalf("Receive: %v, want ErrMalformed and ErrClosed", err)
				}
			})
		}
	}
}

func TestBadWebSocketMessages(t *testing.T) {
	for name, c := range map[string]struct {
		kind    websocket.MessageType
		message []byte
		want    error
	}{
		"text":      {websocket.MessageText, []byte("\x01\x00\x00\x00"), framed.ErrMalformed},
		"empty":     {websocket.MessageBinary, nil, framed.ErrMalformed},
		"cut short": {websocket.MessageBinary, []byte("\x01\x00\x00\x05hi"), framed.ErrMalformed},
		"too large": {websocket.MessageBinary, make([]byte, framed.MaxMessage+1), websocket.ErrMessageTooBig},
	} {
		t.Run(name, func(t *testing.T) {
			n := startNode(t, links.Options{})
			ws := rawWebSocket(t, n)
			go func() { _ = ws.Write(t.Context(), c.kind, c.message) }()
			if _, err := receive(t, n.accept(t)); !errors.Is(err, c.want) {
				t.Fatalf("Receive: %v, want %v", err, c.want)
			}
		})
	}
}

func TestOversizedDatagramIsDropped(t *testing.T) {
	n := startNode(t, links.Options{})
	conn := rawQUIC(t, n)
	stream, err := conn.OpenStream()
	must(t, err)
	_, err = stream.Write([]byte("\x03\x00\x00\x00"))
	must(t, err)
	link := n.accept(t)
	must(t, conn.SendDatagram(make([]byte, transport.MaxDatagram+1)))
	must(t, conn.SendDatagram([]byte("next")))
	expect(t, link, transport.Packet{Data: []byte("next")})
}

func TestConnectionThatOpensNoStreamIsDropped(t *testing.T) {
	t.Parallel()
	conn := rawQUIC(t, startNode(t, links.Options{}))
	<-conn.Context().Done()
	if closed, ok := errors.AsType[*quic.ApplicationError](context.Cause(conn.Context())); !ok || !closed.Remote {
		t.Fatalf("it ended with %v, want the server to hang up", context.Cause(conn.Context()))
	}
}

func TestLittleWaitsOnALinkThatIsNotRead(t *testing.T) {
	n := startNode(t, links.Options{})
	stream, err := rawQUIC(t, n).OpenStream()
	must(t, err)
	packet := append([]byte{1, 0, 4, 0}, make([]byte, 1<<10)...)
	must(t, stream.SetWriteDeadline(time.Now().Add(500*time.Millisecond))) // a slow machine only sends less
	sent, _ := stream.Write(bytes.Repeat(packet, 1000))
	if n.accept(t); sent > 200<<10 {
		t.Errorf("the node took %d KiB", sent>>10)
	}
}
