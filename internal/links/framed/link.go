package framed

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/orrery/orrery/transport"
)

// Limits of a link, beyond those in package transport.
const (
	// IdleTimeout is how long Receive waits without a frame before the link ends.
	IdleTimeout = 10 * time.Second

	// KeepAlive is the longest that an end goes without sending a frame. It is
	// longer than a station waits between pings, which then do the job.
	KeepAlive = 6 * time.Second

	// Linger is how long queued packets have to arrive after Close.
	Linger = 2 * time.Second

	// DatagramBacklog is how many bytes may wait ahead of a datagram. Behind
	// more it would be stale on arrival, so it is dropped.
	DatagramBacklog = 64 << 10

	// MaxKeepAlives is how many may come between two ticks. No other limit sees them.
	MaxKeepAlives = 100

	// TickPeriod is how often a link's owner must call Tick.
	TickPeriod = time.Second
)

// ErrIdle is why a link ends when the other end falls silent.
var ErrIdle = fmt.Errorf("nothing arrived for %v", IdleTimeout)

// ErrFlood is why a link ends when the other end sends too much that is not a packet.
var ErrFlood = errors.New("too many frames that carry nothing")

// carrier is a connection as a Link sees it.
type carrier interface {
	read() (frame, error)
	stopReading() // makes read return soon; writing goes on
	finish()      // says that nothing more will be written, and waits for the other end to leave
	abort()       // frees the connection, and unblocks every other method
}

// Link implements transport.Link. It has a goroutine for writing only while
// there is something to write.
type Link struct {
	protocol string
	carrier  carrier
	done     chan struct{}

	closed atomic.Bool  // Close was called
	waited atomic.Int32 // one more than the ticks that Receive has waited; 0 when it is not waiting
	empty  atomic.Int32 // keep-alives since the last tick

	mu        sync.Mutex
	stream    lane
	datagrams *lane // &stream, where the carrier has no datagrams of its own
	quiet     int   // ticks since a frame was queued on the stream
	err       error // why Send no longer works
	linger    *time.Timer
	ended     bool
}

func newLink(protocol string, c carrier, write func([]byte) error) *Link {
	l := &Link{protocol: protocol, carrier: c, done: make(chan struct{})}
	l.stream.init(l, write)
	l.datagrams = &l.stream
	return l
}

// Protocol implements transport.Link.
func (l *Link) Protocol() string { return l.protocol }

// Done is closed once the link has ended and its connection is freed.
func (l *Link) Done() <-chan struct{} { return l.done }

// Send implements transport.Link.
func (l *Link) Send(p transport.Packet) error {
	f, limit := frame{kindDatagram, p.Data}, transport.MaxDatagram
	if p.Reliable {
		f.kind, limit = kindReliable, transport.MaxReliable
	}
	if len(p.Data) > limit {
		return fmt.Errorf("%w: %d bytes, where the limit is %d", transport.ErrTooLarge, len(p.Data), limit)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.err != nil:
	case !p.Reliable:
		if l.datagrams.backlog+f.size() <= DatagramBacklog {
			l.datagrams.push(f)
		}
	case l.stream.backlog+f.size() > transport.MaxBacklog:
		l.endLocked(transport.ErrBacklog)
	default:
		l.stream.push(f)
	}
	return l.err
}

// Backlog returns how many bytes wait ahead of the next reliable packet.
func (l *Link) Backlog() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stream.backlog
}

// Shed ends the link as if its backlog had passed the limit.
func (l *Link) Shed() { _ = l.end(transport.ErrBacklog) }

// Receive implements transport.Link. Packets that arrived before the other
// end closed are still delivered.
func (l *Link) Receive() (transport.Packet, error) {
	for !l.closed.Load() {
		l.waited.Store(1)
		f, err := l.carrier.read()
		l.waited.Store(0)
		switch {
		case l.closed.Load():
			// The read was interrupted on purpose, and the queue is still draining.
		case err != nil:
			return transport.Packet{}, l.end(err)
		case f.kind != kindKeepAlive:
			return transport.Packet{Data: f.data, Reliable: f.kind == kindReliable}, nil
		case l.empty.Add(1) > MaxKeepAlives:
			return transport.Packet{}, l.end(ErrFlood)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return transport.Packet{}, l.err
}

// Close implements transport.Link.
func (l *Link) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed.Store(true)
	if l.err != nil {
		return nil
	}
	l.err = transport.ErrClosed
	l.linger = time.AfterFunc(Linger, func() { _ = l.end(nil) })
	l.carrier.stopReading()
	l.stream.wake()
	return nil
}

// Tick sends a keep-alive when one is due, and ends a link that has fallen
// silent. Counting ticks keeps clocks and timers off the path of each packet,
// and lets one ticker serve all of a node's links.
func (l *Link) Tick() {
	l.empty.Store(0)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err != nil {
		return
	}
	if n := l.waited.Load(); n > 0 && l.waited.CompareAndSwap(n, n+1) && n > int32(IdleTimeout/TickPeriod) {
		l.endLocked(ErrIdle)
		return
	}
	if l.quiet++; l.quiet >= int(KeepAlive/TickPeriod) && l.stream.backlog == 0 {
		l.stream.push(keepAlive)
	}
}

// Start makes l the dialling end, and returns it. That end speaks first, since
// a QUIC server sees no stream until it carries something, and ticks itself.
func (l *Link) Start() transport.Link {
	l.mu.Lock()
	l.stream.push(keepAlive)
	l.mu.Unlock()
	go func() {
		ticker := time.NewTicker(TickPeriod)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				l.Tick()
			case <-l.done:
				return
			}
		}
	}()
	return l
}

// end frees the connection, and returns the first reason given for that.
func (l *Link) end(cause error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endLocked(cause)
	return l.err
}

func (l *Link) endLocked(cause error) {
	if l.ended {
		return
	}
	l.ended = true
	switch {
	case l.err != nil:
		l.linger.Stop()
	case errors.Is(cause, io.EOF):
		l.err = fmt.Errorf("%w by the other end", transport.ErrClosed)
	default:
		l.err = fmt.Errorf("%w: %w", transport.ErrClosed, cause)
	}
	go func() {
		l.carrier.abort()
		close(l.done)
	}()
}
