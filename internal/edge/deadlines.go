package edge

import (
	"bufio"
	"net"
	"net/http"
	"time"
)

// BodyWithin is how long a request's body has to arrive.
const BodyWithin = 10 * time.Second

// A client has PieceWithin to take each Piece of an answer, in bytes.
const (
	Piece       = 64 << 10
	PieceWithin = 30 * time.Second
)

// Deadlines cuts off a client who is slow to send a body or to read an answer,
// unless next sets a deadline of its own. A server's timeouts will not do: they
// are for a whole exchange, and so would end streams and long downloads.
func Deadlines(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		paced := &pacedWriter{ResponseWriter: w, control: http.NewResponseController(w)}
		if r.ContentLength != 0 { // The server reads even a body that the route ignores.
			_ = paced.control.SetReadDeadline(time.Now().Add(BodyWithin)) // if the connection has closed, so does the read fail
		}
		defer paced.extend() // for what is still buffered
		next.ServeHTTP(paced, r)
	})
}

type pacedWriter struct {
	http.ResponseWriter
	control *http.ResponseController
	left    bool // deadlines are the handler's now
}

func (w *pacedWriter) extend() {
	if !w.left {
		_ = w.control.SetWriteDeadline(time.Now().Add(PieceWithin)) // if the connection has closed, so does the write fail
	}
}

func (w *pacedWriter) Write(b []byte) (written int, err error) {
	for {
		w.extend()
		n, err := w.ResponseWriter.Write(b[written:min(written+Piece, len(b))])
		if written += n; err != nil || written == len(b) {
			return written, err
		}
	}
}

func (w *pacedWriter) FlushError() error {
	w.extend()
	return w.control.Flush()
}

func (w *pacedWriter) Flush() { _ = w.FlushError() }

func (w *pacedWriter) SetWriteDeadline(at time.Time) error {
	w.left = true
	return w.control.SetWriteDeadline(at)
}

func (w *pacedWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	w.left = true
	return w.control.Hijack()
}

func (w *pacedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
