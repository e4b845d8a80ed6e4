package edge

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

// oneConn is a listener with a single connection to give.
type oneConn struct {
	net.Listener
	conns chan net.Conn
}

func (l oneConn) Accept() (net.Conn, error) {
	if conn, ok := <-l.conns; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l oneConn) Close() error {
	close(l.conns)
	return nil
}

func TestOnlyTheSlowAreCutOff(t *testing.T) {
	const get, size = "GET / HTTP/1.1\r\nHost: node\r\nConnection: close\r\n\r\n", 10 * Piece
	download := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, size)) }
	for name, c := range map[string]struct {
		request string
		handler http.HandlerFunc
		pause   time.Duration // before each piece is read
		lasts   time.Duration
	}{
		"a body that never comes, for a route that reads none": {
			"POST / HTTP/1.1\r\nHost: node\r\nContent-Length: 9\r\n\r\n", http.NotFound, 0, BodyWithin,
		},
		"a long answer that is not read":  {get, download, time.Hour, PieceWithin},
		"a short answer that is not read": {get, http.NotFound, time.Hour, PieceWithin},
		"a slow download":                 {get, download, PieceWithin / 3, 11 * PieceWithin / 3},
		"a quiet stream": {get, func(w http.ResponseWriter, _ *http.Request) {
			w.(http.Flusher).Flush()
			time.Sleep(time.Hour)
			_, _ = io.WriteString(w, "news")
		}, 0, time.Hour},
	} {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			listener, closed, began := oneConn{conns: make(chan net.Conn, 1)}, make(chan time.Duration, 1), time.Now()
			listener.conns <- far
			server := &http.Server{Handler: Deadlines(c.handler), ConnState: func(_ net.Conn, state http.ConnState) {
				if state == http.StateClosed {
					closed <- time.Since(began)
				}
			}}
			go func() { _ = server.Serve(listener) }()
			defer server.Close()
			_, _ = io.WriteString(near, c.request)
			for r, err := bufio.NewReader(near), error(nil); err == nil; _, err = r.Discard(Piece) {
				time.Sleep(c.pause)
			}
			if lasted := <-closed; lasted != c.lasts {
				t.Errorf("%s: the connection lasted %v, want %v", name, lasted, c.lasts)
			}
		})
	}
}
