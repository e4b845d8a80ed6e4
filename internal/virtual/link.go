package virtual

import (
	"bytes"
	"fmt"
	"time"

	"github.com/orrery/orrery/transport"
)

// IdleTimeout is how long an end hears nothing before it gives the link up.
const IdleTimeout = 10 * time.Second

// lossDetection is what a sender waits, beyond a round trip, before it sends a reliable packet again.
const lossDetection = 10 * time.Millisecond

// Link is one end of a simulated connection.
type Link struct {
	network  *Network
	path     *path
	peer     *Link
	endpoint Endpoint
	sent     Traffic
	closed   bool

	// stream is the reliable packets on their way to the peer. Whenever it is
	// not empty, one call of onDue is scheduled or under way.
	stream  []segment
	backlog int
	onDue   func()
}

// path is what the two ends share.
type path struct {
	conditions                 *Conditions
	blockedSince, blockedUntil time.Duration // nothing arrives
	lossyUntil                 time.Duration // datagrams are lost rather than late
	severed                    bool
}

type segment struct {
	data      []byte
	sent, due time.Duration
	last      bool // not a packet, but the news that the sender has closed
}

// Send queues a packet, within the limits of package transport.
func (l *Link) Send(p transport.Packet) error {
	limit := transport.MaxDatagram
	if p.Reliable {
		limit = transport.MaxReliable
	}
	switch {
	case l.closed:
		return transport.ErrClosed
	case len(p.Data) > limit:
		return fmt.Errorf("%w: %d bytes, and the limit is %d", transport.ErrTooLarge, len(p.Data), limit)
	case p.Reliable && l.backlog+len(p.Data) > transport.MaxBacklog:
		l.Close()
		return transport.ErrBacklog
	}
	l.sent.count(p)
	l.network.sent.count(p)
	if p.Reliable {
		l.enqueue(segment{data: bytes.Clone(p.Data)})
	} else {
		l.sendDatagram(p.Data)
	}
	return nil
}

// Close ends the link. This end hears Closed at once, and the other after the
// reliable packets already sent. The error is always nil.
func (l *Link) Close() error {
	if !l.closed {
		l.closed = true
		l.network.clock.After(0, l.endpoint.Closed)
		l.enqueue(segment{last: true})
	}
	return nil
}

// Sever pulls the cable. Nothing more arrives, sends seem to succeed, and each
// end hears Closed after IdleTimeout.
func (l *Link) Sever() {
	if !l.path.severed {
		l.path.severed = true
		l.network.clock.After(IdleTimeout, l.timeOut)
	}
}

// Stall holds up every packet, both ways, for d. A link that is held up for
// longer than IdleTimeout dies.
func (l *Link) Stall(d time.Duration) {
	now, p := l.network.clock.elapsed, l.path
	if now > p.blockedUntil || p.blockedUntil == 0 {
		p.blockedSince = now
	}
	p.blockedUntil = max(p.blockedUntil, now+d)
	if deadline := p.blockedSince + IdleTimeout; p.blockedUntil > deadline {
		l.network.clock.schedule(deadline, l.timeOut)
	}
}

// Partition is a Stall in which datagrams are lost.
func (l *Link) Partition(d time.Duration) {
	l.Stall(d)
	l.path.lossyUntil = max(l.path.lossyUntil, l.network.clock.elapsed+d)
}

// Sent returns what this end has sent.
func (l *Link) Sent() Traffic { return l.sent }

// arrival returns when a packet sent now would reach the peer.
func (l *Link) arrival() time.Duration {
	conditions := l.path.conditions
	at := max(l.network.clock.elapsed, l.path.blockedUntil) + conditions.Delay
	if conditions.Jitter > 0 {
		at += time.Duration(l.network.rand.Int64N(int64(conditions.Jitter)))
	}
	return at
}

func (l *Link) sendDatagram(data []byte) {
	n, p := l.network, l.path
	if p.severed || n.clock.elapsed < p.lossyUntil || n.chance(p.conditions.Loss) {
		return
	}
	n.launch(l.peer, bytes.Clone(data), l.arrival())
	if n.chance(p.conditions.Duplicate) {
		n.launch(l.peer, bytes.Clone(data), l.arrival())
	}
}

func (l *Link) enqueue(s segment) {
	s.sent, s.due = l.network.clock.elapsed, l.arrival()
	l.stream = append(l.stream, s)
	l.backlog += len(s.data)
	if len(l.stream) == 1 {
		l.network.clock.schedule(s.due, l.onDue)
	}
}

// deliverStream hands the peer the reliable packets that are due. Loss is
// decided on arrival, so that each retransmission meets the conditions of its own time.
func (l *Link) deliverStream() {
	n, p := l.network, l.path
	for more := true; more && !p.severed && !l.peer.closed; {
		head := &l.stream[0]
		switch due := max(head.due, p.blockedUntil); {
		case due > n.clock.elapsed:
			n.clock.schedule(due, l.onDue)
			return
		case n.chance(p.conditions.Loss):
			head.due += 2*p.conditions.Delay + p.conditions.Jitter + lossDetection
			if head.due-head.sent > IdleTimeout {
				l.timeOut()
			}
		case head.last:
			l.peer.hearClosed()
		default:
			data := head.data
			*head = segment{}
			l.stream, l.backlog = l.stream[1:], l.backlog-len(data)
			// Decided first: a send during Receive schedules its own call.
			more = len(l.stream) > 0
			l.peer.endpoint.Receive(transport.Packet{Data: data, Reliable: true})
		}
	}
}

func (l *Link) timeOut() {
	l.path.severed = true
	l.hearClosed()
	l.peer.hearClosed()
}

func (l *Link) hearClosed() {
	if !l.closed {
		l.closed = true
		l.endpoint.Closed()
	}
}
