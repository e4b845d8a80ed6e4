// Package channel carries messages between two stations, once each and in
// order, over datagrams that may be lost, repeated or reordered. It does not
// care which path a datagram takes. docs/replication.md gives the format.
//
// It is a core, with no I/O, and imports only the standard library.
package channel

import (
	"encoding/binary"
	"errors"
	"time"
)

// The limits of a channel.
const (
	// MaxMessage is the largest message, and MaxBacklog the most that may wait to be sent, in bytes.
	MaxMessage = 2 << 20
	MaxBacklog = 8 << 20

	// HeaderSize is what a datagram holds besides its segment.
	HeaderSize = 20

	window = 32 // segments in flight
)

// ErrMalformed is the error for what no Channel would send.
var ErrMalformed = errors.New("a channel's datagram is malformed")

// Channel is one end. Messages are joined into a stream of bytes, which is cut into numbered segments.
type Channel struct {
	// Each end has a name, which rises when it starts again. Zero is unknown.
	name, other uint32

	unsent     []byte
	flying     [window]segment
	first, end uint32 // of those in flying

	early    [window][]byte
	expected uint32
	stream   []byte
	taken    int  // how much of stream has been returned
	owed     bool // an acknowledgement
}

type segment struct {
	data []byte // empty once acknowledged
	sent time.Time
}

// New returns an end whose name is later than that of any made before now.
func New(now time.Time) *Channel { return &Channel{name: max(uint32(now.UnixMilli()), 1)} }

// Restart drops everything, and makes the other end do the same.
func (c *Channel) Restart() { *c = Channel{name: max(c.name+1, 1), other: c.other, owed: true} }

// Send queues a message. It reports false if that would break a limit.
func (c *Channel) Send(message []byte) bool {
	if len(message) > MaxMessage || len(c.unsent)+len(message) > MaxBacklog {
		return false
	}
	c.unsent = append(binary.AppendUvarint(c.unsent, uint64(len(message))), message...)
	return true
}

// Backlog returns how many bytes have yet to be sent for the first time.
func (c *Channel) Backlog() int { return len(c.unsent) }

// Idle reports whether all that was sent has been acknowledged.
func (c *Channel) Idle() bool { return len(c.unsent) == 0 && c.first == c.end }

// Write appends the next datagram that is due, of at most size bytes, or nothing.
// A segment is sent again once it has gone unacknowledged for patience.
func (c *Channel) Write(dst []byte, now time.Time, size int, patience time.Duration) []byte {
	number := c.first
	for ; number != c.end; number++ {
		if s := &c.flying[number%window]; len(s.data) > 0 && now.Sub(s.sent) >= patience {
			break
		}
	}
	s := &c.flying[number%window]
	if n := min(len(c.unsent), size-HeaderSize); number == c.end && n > 0 && c.end-c.first < window {
		s.data, c.unsent = append(s.data[:0], c.unsent[:n]...), c.unsent[n:]
		c.end++
	}
	if number == c.end && !c.owed {
		return dst
	}
	var held uint32
	for i := range uint32(window) {
		if len(c.early[(c.expected+i)%window]) > 0 {
			held |= 1 << i
		}
	}
	for _, word := range [...]uint32{c.name, c.other, c.expected, held, number} {
		dst = binary.LittleEndian.AppendUint32(dst, word)
	}
	if c.owed = false; number != c.end {
		dst, s.sent = append(dst, s.data...), now
	}
	return dst
}

// Read takes in a datagram. It reports whether the other end has started again,
// in which case so has this one, and messages may have been lost both ways.
func (c *Channel) Read(datagram []byte) (restarted bool, err error) {
	if len(datagram) < HeaderSize {
		return false, ErrMalformed
	}
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(datagram[4*i:]) }
	from, to, expected, held, number := word(0), word(1), word(2), word(3), word(4)
	switch {
	case from == 0:
		return false, ErrMalformed
	case c.other == 0:
		c.other = from
	case int32(from-c.other) < 0:
		return false, nil
	case from != c.other:
		*c, restarted = Channel{name: c.name, other: from}, true
	}
	if to != c.name && to != 0 {
		c.owed = true
		return restarted, nil
	}
	if to == c.name {
		c.acknowledge(expected, held)
	}
	if data := datagram[HeaderSize:]; len(data) > 0 {
		if c.owed = true; number-c.expected < window {
			c.early[number%window] = append(c.early[number%window][:0], data...)
		}
		c.gather()
	}
	return restarted, nil
}

func (c *Channel) acknowledge(expected, held uint32) {
	if expected-c.first > c.end-c.first {
		return
	}
	c.first = expected
	for i := range c.end - c.first {
		if s := &c.flying[(c.first+i)%window]; held>>i&1 != 0 {
			s.data = s.data[:0]
		}
	}
}

// gather joins the segments that are next to the stream. It stops while a whole
// message must be waiting there, which holds the sender back.
func (c *Channel) gather() {
	for next := &c.early[c.expected%window]; len(*next) > 0; next = &c.early[c.expected%window] {
		if len(c.stream)-c.taken > MaxMessage+binary.MaxVarintLen32 {
			return
		}
		if c.taken > len(c.stream)/2 {
			c.stream, c.taken = c.stream[:copy(c.stream, c.stream[c.taken:])], 0
		}
		c.stream, *next = append(c.stream, *next...), (*next)[:0]
		c.expected, c.owed = c.expected+1, true
	}
}

// Next returns the next message, which lasts until the next Read or Next, or nil
// if there is none yet. After an error the channel must be restarted.
func (c *Channel) Next() ([]byte, error) {
	c.gather()
	rest := c.stream[c.taken:]
	size, n := binary.Uvarint(rest)
	if n < 0 || size > MaxMessage {
		return nil, ErrMalformed
	}
	if n == 0 || len(rest)-n < int(size) {
		return nil, nil
	}
	c.taken += n + int(size)
	return rest[n : n+int(size)], nil
}
