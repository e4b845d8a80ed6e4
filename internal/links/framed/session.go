package framed

import (
	"bufio"
	"context"
	"io"

	"github.com/orrery/orrery/transport"
)

const (
	// readAhead is how many frames are read from a stream before Receive asks.
	readAhead = 4

	streamBuffer = 1 << 10
)

// Session is a QUIC connection or a WebTransport session, with its one stream.
type Session struct {
	// Stream carries frames. Closing it ends only the sending side.
	Stream io.ReadWriteCloser

	Datagrams Datagrams

	// HangUp frees the connection, and unblocks the stream and the datagrams.
	// It may be called more than once.
	HangUp func()
}

// Datagrams is the unreliable side of a Session.
type Datagrams interface {
	// SendDatagram blocks while the network is behind. It does not keep b.
	SendDatagram(b []byte) error
	ReceiveDatagram(ctx context.Context) ([]byte, error)
}

// OverSession makes a link of a QUIC connection or a WebTransport session.
// Datagrams have a lane of their own, so a stalled stream does not delay them.
func OverSession(protocol string, s Session) *Link {
	c := &sessionCarrier{
		Session:   s,
		frames:    make(chan frame, readAhead),
		datagrams: make(chan []byte),
		gone:      make(chan struct{}),
	}
	c.reading, c.stop = context.WithCancel(context.Background())
	l := newLink(protocol, c, c.writeStream)
	l.datagrams = new(lane)
	l.datagrams.init(l, c.writeDatagrams)
	go func() {
		// Ending the link hangs up, which is how an end that has closed
		// learns that its last packets arrived.
		c.err = l.end(c.readStream())
		close(c.frames)
		close(c.gone)
	}()
	go c.readDatagrams()
	return l
}

type sessionCarrier struct {
	Session
	reading   context.Context // done once nobody wants what arrives
	stop      context.CancelFunc
	frames    chan frame
	datagrams chan []byte
	gone      chan struct{} // closed when the stream has ended
	err       error         // why it ended
}

func (c *sessionCarrier) readStream() error {
	r := bufio.NewReaderSize(c.Stream, streamBuffer)
	var header [headerSize]byte
	for skipped := false; ; {
		f, err := readFrame(r, &header)
		if err != nil {
			return err
		}
		if skipped {
			continue // nothing may be delivered after a gap
		}
		select {
		case c.frames <- f:
		case <-c.reading.Done():
			skipped = true
		}
	}
}

func (c *sessionCarrier) readDatagrams() {
	for {
		b, err := c.Datagrams.ReceiveDatagram(c.reading)
		if err != nil {
			return
		}
		select {
		case c.datagrams <- b:
		case <-c.reading.Done():
			return
		}
	}
}

func (c *sessionCarrier) read() (frame, error) {
	select {
	case b := <-c.datagrams:
		if len(b) > transport.MaxDatagram {
			return keepAlive, nil // dropped, and counted
		}
		return frame{kindDatagram, b}, nil
	case f, ok := <-c.frames:
		if !ok {
			return frame{}, c.err
		}
		return f, nil
	case <-c.reading.Done():
	}
	select {
	case f, ok := <-c.frames: // what arrived before the end still counts
		if ok {
			return f, nil
		}
	default:
	}
	return frame{}, transport.ErrClosed
}

func (c *sessionCarrier) writeStream(frames []byte) error {
	_, err := c.Stream.Write(frames)
	return err
}

func (c *sessionCarrier) writeDatagrams(frames []byte) error {
	for len(frames) > 0 {
		f, rest, err := cutFrame(frames)
		if err != nil {
			return err
		}
		// A datagram may be lost, and a dead connection shows on the stream.
		_ = c.Datagrams.SendDatagram(f.data)
		frames = rest
	}
	return nil
}

func (c *sessionCarrier) stopReading() { c.stop() }

func (c *sessionCarrier) finish() {
	if c.Stream.Close() == nil {
		<-c.gone
	}
}

func (c *sessionCarrier) abort() {
	c.stop()
	c.HangUp()
}
