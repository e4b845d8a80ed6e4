package framed

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/orrery/orrery/transport"
)

// fakeSocket is a WebSocket whose other end is the test. A write blocks until the test takes it.
type fakeSocket struct {
	in, out          chan []byte
	stopped, aborted chan struct{}
}

func newFakeSocket() *fakeSocket {
	return &fakeSocket{make(chan []byte), make(chan []byte), make(chan struct{}), make(chan struct{})}
}

func (s *fakeSocket) ReadMessage() ([]byte, error) {
	select {
	case b := <-s.in:
		return b, nil
	case <-s.stopped:
	case <-s.aborted:
	}
	return nil, net.ErrClosed
}

func (s *fakeSocket) WriteMessage(b []byte) error {
	select {
	case s.out <- bytes.Clone(b):
		return nil
	case <-s.aborted:
		return net.ErrClosed
	}
}

func (s *fakeSocket) StopReading() { close(s.stopped) }
func (s *fakeSocket) Finish()      {}
func (s *fakeSocket) Abort()       { close(s.aborted) }

func send(t *testing.T, l *Link, data string, reliable bool) {
	t.Helper()
	if err := l.Send(transport.Packet{Data: []byte(data), Reliable: reliable}); err != nil {
		t.Fatal(err)
	}
}

func TestQueuedPacketsShareAMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFakeSocket()
		l := OverSocket(s)
		defer l.Close()
		send(t, l, "first", true)
		synctest.Wait()
		send(t, l, "hi", true)
		send(t, l, "!", false)
		for _, want := range []string{"\x01\x00\x00\x05first", "\x01\x00\x00\x02hi\x02\x00\x00\x01!"} {
			if got := string(<-s.out); got != want {
				t.Fatalf("wrote %q, want %q", got, want)
			}
		}
	})
}

func TestDatagramsAreDroppedBehindABacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newFakeSocket()
		l := OverSocket(s)
		defer l.Close()
		send(t, l, string(make([]byte, DatagramBacklog)), true)
		send(t, l, "stale", false)
		<-s.out
		synctest.Wait()
		send(t, l, "fresh", false)
		if got := string(<-s.out); got != "\x02\x00\x00\x05fresh" {
			t.Fatalf("wrote %q", got)
		}
	})
}

func TestSilenceEndsALink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		_, err := OverSocket(newFakeSocket()).Start().Receive()
		if waited := time.Since(began); !errors.Is(err, ErrIdle) || waited < IdleTimeout || waited > IdleTimeout+TickPeriod {
			t.Fatalf("after %v: %v", waited, err)
		}
	})
}

func TestKeepAlivesHoldAQuietLinkOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := newFakeSocket(), newFakeSocket()
		far.in, far.out = near.out, near.in
		a, b := OverSocket(near), OverSocket(far)
		defer a.Close()
		defer b.Close()
		a.Start()
		b.Start()
		// a is not reading, which says nothing about whether b is alive.
		time.AfterFunc(time.Hour, func() { _ = a.Send(transport.Packet{Data: []byte("late")}) })
		if p, err := b.Receive(); err != nil || string(p.Data) != "late" {
			t.Fatalf("received %q, %v", p.Data, err)
		}
		go func() { _, _ = a.Receive() }()
		synctest.Wait()
	})
}

func TestAFloodOfKeepAlivesEndsALink(t *testing.T) {
	s := &fakeSocket{in: make(chan []byte, 3), aborted: make(chan struct{})}
	l := OverSocket(s)
	for _, extra := range []int{0, 0, 1} {
		s.in <- append(bytes.Repeat(keepAlive.appendTo(nil), MaxKeepAlives+extra), "\x01\x00\x00\x00"...)
		if _, err := l.Receive(); errors.Is(err, ErrFlood) != (extra > 0) {
			t.Fatalf("after %d keep-alives in a tick: %v", MaxKeepAlives+extra, err)
		}
		l.Tick()
	}
}

func TestAFrameGetsMemoryOnlyAsItArrives(t *testing.T) {
	whole := frame{kindReliable, bytes.Repeat([]byte("0123456"), transport.MaxReliable/7)}.appendTo(nil)
	for _, arrived := range []int{headerSize, 10_000, 100_000, len(whole)} {
		f, err := readFrame(bytes.NewReader(whole[:arrived]), new([headerSize]byte))
		if cap(f.data) > firstRead+3*arrived || (err == nil) != bytes.Equal(f.data, whole[headerSize:]) {
			t.Errorf("%d bytes took %d of memory: %v", arrived, cap(f.data), err)
		}
	}
}

func TestCloseGivesUpAfterLinger(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := OverSocket(newFakeSocket())
		send(t, l, "never taken", true)
		began := time.Now()
		l.Close()
		if _, err := l.Receive(); !errors.Is(err, transport.ErrClosed) || time.Since(began) != 0 {
			t.Fatalf("Receive, after %v: %v", time.Since(began), err)
		}
		if <-l.Done(); time.Since(began) != Linger {
			t.Fatalf("it ended after %v", time.Since(began))
		}
	})
}

// loopback hands back the datagrams that it is sent.
type loopback chan []byte

func (d loopback) SendDatagram(b []byte) error { d <- bytes.Clone(b); return nil }

func (d loopback) ReceiveDatagram(ctx context.Context) ([]byte, error) {
	select {
	case b := <-d:
		return b, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func TestDatagramsPassAStalledStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stream, unread := net.Pipe()
		l := OverSession(QUIC, Session{Stream: stream, Datagrams: make(loopback), HangUp: func() { stream.Close() }})
		send(t, l, string(make([]byte, transport.MaxReliable)), true)
		send(t, l, "quick", false)
		if p, err := l.Receive(); err != nil || string(p.Data) != "quick" {
			t.Fatalf("received %q, %v", p.Data, err)
		}
		unread.Close()
	})
}

// FuzzFrames checks that streams and messages are split alike, and without loss.
func FuzzFrames(f *testing.F) {
	for _, seed := range []string{"\x01\x00\x00\x02hi\x03\x00\x00\x00", "\x02\x00\x04\x4d", "\x01\x00", "\x09\x00\x00\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		var stream io.Reader = bytes.NewReader(b)
		for {
			cut, rest, cutErr := cutFrame(b)
			read, readErr := readFrame(stream, new([headerSize]byte))
			if (cutErr == nil) != (readErr == nil) {
				t.Fatalf("as a message: %v; as a stream: %v", cutErr, readErr)
			}
			if cutErr != nil {
				return
			}
			if whole := b[:len(b)-len(rest)]; !bytes.Equal(cut.appendTo(nil), whole) || !bytes.Equal(read.appendTo(nil), whole) {
				t.Fatalf("%q was read as %v and %v", whole, cut, read)
			}
			b = rest
		}
	})
}
