package links

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/orrery/orrery/internal/links/framed"
)

const (
	// socketBuffer, for each direction, holds the largest datagram with its headers.
	socketBuffer = 1152

	// kernelBuffer caps the kernel's send buffer. Left alone it grows to
	// megabytes, and fills with datagrams that should have been dropped.
	kernelBuffer = 128 << 10

	// maxScratch is the largest read buffer that is kept for reuse.
	maxScratch = 64 << 10
)

var (
	scratch = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	longAgo = time.Unix(1, 0)
)

// webSocket implements framed.Socket. It passes the library no context that
// can end, since each would cost allocations for every message.
type webSocket struct {
	ws    *websocket.Conn
	conn  *heldConn
	freed func()
}

func newWebSocket(ws *websocket.Conn, conn *heldConn, freed func()) *webSocket {
	ws.SetReadLimit(framed.MaxMessage)
	conn.held.Store(true)
	raw := conn.Conn
	if secure, ok := raw.(*tls.Conn); ok {
		raw = secure.NetConn()
	}
	if tcp, ok := raw.(*net.TCPConn); ok {
		_ = tcp.SetWriteBuffer(kernelBuffer) // the link works without it
	}
	return &webSocket{ws: ws, conn: conn, freed: freed}
}

func (s *webSocket) ReadMessage() ([]byte, error) {
	kind, r, err := s.ws.Reader(context.Background())
	if err != nil {
		if websocket.CloseStatus(err) == websocket.StatusNormalClosure {
			err = io.EOF
		}
		return nil, err
	}
	if kind != websocket.MessageBinary {
		return nil, fmt.Errorf("%w: a text message", framed.ErrMalformed)
	}
	buffer := scratch.Get().(*bytes.Buffer)
	buffer.Reset()
	_, err = buffer.ReadFrom(r)
	message := bytes.Clone(buffer.Bytes())
	if buffer.Cap() <= maxScratch {
		scratch.Put(buffer)
	}
	return message, err
}

func (s *webSocket) WriteMessage(b []byte) error {
	return s.ws.Write(context.Background(), websocket.MessageBinary, b)
}

func (s *webSocket) StopReading() { _ = s.conn.SetReadDeadline(longAgo) }

// Finish reads on until the other end hangs up. Closing a socket that has
// unread data resets it, which can destroy the last packets on their way.
func (s *webSocket) Finish() {
	_ = s.ws.Close(websocket.StatusNormalClosure, "") // reading has stopped, so it does not wait for the reply
	if conn, ok := s.conn.Conn.(interface{ CloseWrite() error }); ok {
		_ = conn.CloseWrite()
	}
	_ = s.conn.SetReadDeadline(time.Time{})
	_, _ = io.Copy(io.Discard, s.conn)
}

func (s *webSocket) Abort() {
	s.conn.Conn.Close()
	_ = s.ws.CloseNow()
	s.freed()
}

// heldConn stays open, once held, when the WebSocket library closes it.
type heldConn struct {
	net.Conn
	held atomic.Bool
}

func (c *heldConn) Close() error {
	if c.held.Load() {
		return c.SetDeadline(longAgo)
	}
	return c.Conn.Close()
}

// hijacker gives the WebSocket library a heldConn, and smaller buffers than
// the HTTP server's.
type hijacker struct {
	http.ResponseWriter
	conn *heldConn
}

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, rw, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	h.conn = &heldConn{Conn: conn}
	r := rw.Reader
	if r.Buffered() == 0 {
		r = bufio.NewReaderSize(conn, socketBuffer)
	}
	return h.conn, bufio.NewReadWriter(r, bufio.NewWriterSize(conn, socketBuffer)), nil
}

// acceptWebSocket answers the request even when it fails. If it succeeds,
// freed is called when the connection is.
func acceptWebSocket(w http.ResponseWriter, r *http.Request, freed func()) (*webSocket, error) {
	h := &hijacker{ResponseWriter: w}
	ws, err := websocket.Accept(h, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // any origin
	if err != nil {
		return nil, err
	}
	return newWebSocket(ws, h.conn, freed), nil
}

// Client makes the HTTP requests of one dial, so that the WebSocket can reuse
// the connection that fetched the offer.
type Client struct{ *http.Client }

// NewClient returns a Client with a TLS configuration, which may be nil. The
// caller closes its idle connections afterwards.
func NewClient(config *tls.Config) Client {
	t := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config.Clone()}
	t.DialContext = func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: framed.HandshakeTimeout}).DialContext(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		return &heldConn{Conn: conn}, nil
	}
	return Client{&http.Client{Transport: t}}
}

// DialWebSocket opens a WebSocket link.
func (c Client) DialWebSocket(ctx context.Context, url string) (*framed.Link, error) {
	var conn net.Conn
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(i httptrace.GotConnInfo) { conn = i.Conn }})
	ws, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPClient: c.Client}) //nolint:bodyclose // the library closes it
	if err != nil {
		return nil, err
	}
	for {
		if held, ok := conn.(*heldConn); ok {
			return framed.OverSocket(newWebSocket(ws, held, func() {})), nil
		}
		conn = conn.(interface{ NetConn() net.Conn }).NetConn() // TLS, to the server or to a proxy
	}
}
