package presence

import (
	"bufio"
	"errors"
	"net"
	"net/http"
	"sync/atomic"

	"github.com/orrery/orrery/internal/links/unblock"
)

// maxBetween is how many bytes a WebSocket may bring for each heartbeat. The
// library takes pings and empty fragments without end, and no rate sees them.
const maxBetween = 4 * MaxHeartbeat

// rationed is a response whose connection, once hijacked, fails when it has brought maxBetween.
type rationed struct {
	http.ResponseWriter
	spent atomic.Int64
}

func (w *rationed) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	return rationedConn{unblock.Conn(conn), &w.spent}, buffers, nil
}

type rationedConn struct {
	net.Conn
	spent *atomic.Int64
}

func (c rationedConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	if c.spent.Add(int64(n)) > maxBetween {
		return 0, errors.New("too much has come that is no heartbeat")
	}
	return n, err
}
