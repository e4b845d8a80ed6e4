package transport_test

import (
	"bytes"
	"compress/flate"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/orrery/orrery/transport"
)

// couch links stations that are in one process, as for a split screen. One for
// a network would signal its address and a key, where this signals a ticket.
type couch struct{ waiting sync.Map }

func (c *couch) Connect(ctx context.Context, m transport.Meeting) (transport.PeerLink, error) {
	if m.First {
		there, back, ticket := make(chan []byte, 64), make(chan []byte, 64), rand.Text()
		open, hangUp := context.WithCancel(context.Background())
		c.waiting.Store(ticket, &cable{there, back, open.Done(), hangUp})
		m.Signal([]byte(ticket))
		return &cable{back, there, open.Done(), hangUp}, nil
	}
	select {
	case ticket := <-m.Signals:
		if end, ok := c.waiting.LoadAndDelete(string(ticket)); ok {
			return end.(*cable), nil
		}
		return nil, errors.New("the other station is in another process")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

type cable struct {
	in, out chan []byte
	closed  <-chan struct{}
	hangUp  func()
}

func (c *cable) Send(data []byte) {
	select {
	case c.out <- data:
	default:
	}
}

func (c *cable) Receive() ([]byte, error) {
	select {
	case data := <-c.in:
		return data, nil
	case <-c.closed:
		return nil, transport.ErrClosed
	}
}

func (c *cable) Close() error {
	c.hangUp()
	return nil
}

// A game sets its connector in client.Config. Here a channel stands in for the node.
func ExampleConnector() {
	var connector transport.Connector = &couch{}
	node := make(chan []byte, 1)
	first, _ := connector.Connect(context.Background(), transport.Meeting{First: true, Signal: func(data []byte) { node <- data }})
	second, _ := connector.Connect(context.Background(), transport.Meeting{Signals: node})
	defer first.Close()

	first.Send([]byte("a snapshot"))
	data, err := second.Receive()
	fmt.Println(string(data), err)
	// Output: a snapshot <nil>
}

// deflate keeps its writer, which is costly to make.
type deflate struct{ writer *flate.Writer }

func (*deflate) Name() string { return "deflate/1" }

func (d *deflate) Compress(dst, packet []byte) []byte {
	out := bytes.NewBuffer(dst)
	d.writer.Reset(out)
	_, _ = d.writer.Write(packet) // a buffer cannot fail
	_ = d.writer.Close()
	return out.Bytes()
}

func (*deflate) Decompress(dst, data []byte, limit int) ([]byte, error) {
	packet, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(data)), int64(limit)+1))
	if len(packet) > limit {
		return nil, transport.ErrTooLarge
	}
	return append(dst, packet...), err
}

// A game sets its compressor in client.Config.
func ExampleCompressor() {
	writer, _ := flate.NewWriter(nil, flate.BestSpeed)
	var compressor transport.Compressor = &deflate{writer}

	data := compressor.Compress(nil, bytes.Repeat([]byte("grunt "), 100))
	packet, err := compressor.Decompress(nil, data, transport.MaxDatagram)
	fmt.Println(len(data) < 100, len(packet), err)
	_, err = compressor.Decompress(nil, data, 599)
	fmt.Println(err)
	// Output:
	// true 600 <nil>
	// the packet is too large
}
