package links

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/orrery/orrery/internal/links/framed"
	"github.com/orrery/orrery/transport"
)

// deaf is a socket that sends but cannot hear, like one with a forged address. It counts the bytes each way.
type deaf struct {
	net.PacketConn
	sent, answered, answers atomic.Int64
}

func (c *deaf) WriteTo(b []byte, to net.Addr) (int, error) {
	c.sent.Add(int64(len(b)))
	return c.PacketConn.WriteTo(b, to)
}

func (c *deaf) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, _, err := c.PacketConn.ReadFrom(b)
		if err != nil {
			return 0, nil, err
		}
		c.answered.Add(int64(n))
		c.answers.Add(1)
	}
}

func TestHandshakesFromAnUnprovenAddressCostItAndTheNodeLittle(t *testing.T) {
	l, err := Listen(Options{Addr: "127.0.0.1:0", Accept: func(transport.Link, net.Addr) {}, Admit: func(netip.Addr) (func(), bool) {
		t.Error("a forged address could use up its owner's links")
		return nil, false
	}})
	socket, socketErr := net.ListenPacket("udp", "127.0.0.1:0")
	if err := errors.Join(err, socketErr); err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	defer socket.Close()
	victim := &deaf{PacketConn: socket}
	dialer := &quic.Transport{Conn: victim}
	defer dialer.Close()

	const tries = 10 * unprovenPerAddress
	began := time.Now()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for range tries {
		go func() {
			_, _ = dialer.Dial(ctx, l.udp.transport.Conn.LocalAddr(), &tls.Config{InsecureSkipVerify: true, NextProtos: []string{alpn}}, nil)
		}()
	}
	for ticks := time.Tick(10 * time.Millisecond); victim.answers.Load() < tries && time.Since(began) < 30*time.Second; {
		<-ticks
	}
	held, most := l.slots.Load(), unprovenPerAddress*int64(2+time.Since(began)/time.Second)
	if answered := victim.answered.Load(); answered == 0 || held > most {
		t.Errorf("%d bytes were answered with %d, and the node holds %d handshakes, where it may %d", victim.sent.Load(), answered, held, most)
	}
}

func TestSTUNAnswersOnlyWhatMayBeAStation(t *testing.T) {
	for from, want := range map[string]bool{
		"192.0.2.1:1024": true, "[::ffff:127.0.0.1]:5000": true, "[2001:db8::1]:5000": true,
		"192.0.2.1:53": false, "224.0.0.1:5000": false, "255.255.255.255:5000": false, "[ff02::1]:5000": false, "0.0.0.0:5000": false,
	} {
		if mayBeStation(netip.MustParseAddrPort(from)) != want {
			t.Errorf("%s: want %t", from, want)
		}
	}
}

func TestEmptyWebSocketFramesHaveARate(t *testing.T) {
	const ping, fragment, last = "\x89\x80\x00\x00\x00\x00", "\x00\x80\x00\x00\x00\x00", "\x80\x80\x00\x00\x00\x00"
	synctest.Test(t, func(t *testing.T) {
		for _, filler := range []string{ping, fragment} {
			for n, want := range map[int]int{maxFragments - 1: 1, maxFragments: 0} {
				if messages, _ := readMessages([]byte("\x02" + fragment[1:] + strings.Repeat(filler, n) + last)); len(messages) != want {
					t.Errorf("after %d of %q there were %d messages", n, filler, len(messages))
				}
			}
		}
	})
}

// unread is a WebSocket whose other end takes nothing.
type unread struct {
	framed.Socket
	aborted chan struct{}
}

func (s unread) WriteMessage([]byte) error {
	<-s.aborted
	return io.EOF
}

func (s unread) Abort() { close(s.aborted) }

func TestTheLinksFurthestBehindAreShed(t *testing.T) {
	l := &Listener{links: map[*framed.Link]struct{}{}}
	behind := map[int]*framed.Link{}
	for _, size := range []int{100, 4000, 2000, 3000} {
		link := framed.OverSocket(unread{aborted: make(chan struct{})})
		defer link.Shed()
		_ = link.Send(transport.Packet{Data: make([]byte, size), Reliable: true})
		l.links[link], behind[size] = struct{}{}, link
	}
	l.shed(5000)
	for size, link := range behind {
		if err := link.Send(transport.Packet{}); errors.Is(err, transport.ErrBacklog) != (size >= 3000) {
			t.Errorf("the link that is %d bytes behind says %v", size, err)
		}
	}
}
