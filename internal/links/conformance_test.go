package links_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/orrery/orrery/internal/links"
	"github.com/orrery/orrery/transport"
)

// TestConformance holds every protocol, in each direction, to the contract in package transport.
func TestConformance(t *testing.T) {
	cases := map[string]func(t *testing.T, from, to transport.Link){
		"order":          testOrder,
		"sizes":          testSizes,
		"many senders":   testManySenders,
		"close flushes":  testCloseFlushes,
		"close unblocks": testCloseUnblocks,
		"slow reader":    testSlowReader,
		"datagram flood": testDatagramFlood,
	}
	for _, protocol := range protocols {
		for name, test := range cases {
			for _, direction := range []string{"up", "down"} {
				t.Run(protocol+"/"+name+"/"+direction, func(t *testing.T) {
					t.Parallel()
					from, to := startNode(t, links.Options{}).connect(t, protocol)
					if from.Protocol() != protocol || to.Protocol() != protocol {
						t.Fatalf("the ends say %q and %q", from.Protocol(), to.Protocol())
					}
					if direction == "down" {
						from, to = to, from
					}
					test(t, from, to)
					from.Close()
					to.Close()
				})
			}
		}
	}
}

func noise(seed byte, n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b)
	return b
}

func testOrder(t *testing.T, from, to transport.Link) {
	packet := func(i int) transport.Packet { return reliable(noise(byte(i), i*7%900)) }
	for i := range 500 {
		must(t, from.Send(packet(i)))
	}
	for i := range 500 {
		expect(t, to, packet(i))
	}
}

func testSizes(t *testing.T, from, to transport.Link) {
	for _, p := range []transport.Packet{
		{Data: noise(1, transport.MaxDatagram+1)},
		reliable(noise(2, transport.MaxReliable+1)),
	} {
		if err := from.Send(p); !errors.Is(err, transport.ErrTooLarge) {
			t.Fatalf("sending %d bytes: %v, want ErrTooLarge", len(p.Data), err)
		}
	}
	// Loopback loses no datagram that travels alone.
	for _, p := range []transport.Packet{
		{Data: noise(3, transport.MaxDatagram)}, {Data: []byte{7}}, {},
		reliable(nil), reliable([]byte{7}), reliable(noise(4, transport.MaxReliable)),
	} {
		must(t, from.Send(p))
		expect(t, to, p)
	}
}

func testManySenders(t *testing.T, from, to transport.Link) {
	const senders, each = 4, 100
	var sending sync.WaitGroup
	defer sending.Wait()
	for s := range byte(senders) {
		sending.Go(func() {
			for i := range byte(each) {
				if err := from.Send(reliable([]byte{s, i})); err != nil {
					t.Error(err)
				}
			}
		})
	}
	var next [senders]byte
	for range senders * each {
		p, err := receive(t, to)
		must(t, err)
		if s, i := p.Data[0], p.Data[1]; i != next[s] {
			t.Fatalf("sender %d: packet %d arrived in place of %d", s, i, next[s])
		}
		next[p.Data[0]]++
	}
}

func testCloseFlushes(t *testing.T, from, to transport.Link) {
	// The closing end leaves these unread, which makes a careless TCP close a reset.
	for range 20 {
		must(t, to.Send(reliable(noise(1, 1000))))
	}
	bulk, reason := reliable(noise(2, 100<<10)), reliable([]byte("wrong token"))
	must(t, from.Send(bulk))
	must(t, from.Send(reason))
	must(t, from.Close())
	if err := from.Send(reason); !errors.Is(err, transport.ErrClosed) {
		t.Fatalf("Send after Close: %v", err)
	}
	expect(t, to, bulk)
	expect(t, to, reason)
	if _, err := receive(t, to); !errors.Is(err, transport.ErrClosed) {
		t.Fatalf("Receive after the last packet: %v", err)
	}
	if err := to.Send(reason); !errors.Is(err, transport.ErrClosed) {
		t.Fatalf("Send to an end that has closed: %v", err)
	}
}

func testCloseUnblocks(t *testing.T, from, to transport.Link) {
	go from.Close()
	for _, link := range []transport.Link{from, to} {
		if _, err := receive(t, link); !errors.Is(err, transport.ErrClosed) {
			t.Fatal(err)
		}
	}
}

func testSlowReader(t *testing.T, from, to transport.Link) {
	const size = 64 << 10
	packet := func(i int) transport.Packet { return reliable(bytes.Repeat([]byte{byte(i)}, size)) }
	var err error
	sent := 0
	for ; err == nil && sent < 1000; sent++ {
		err = from.Send(packet(sent))
	}
	if !errors.Is(err, transport.ErrBacklog) || sent*size < transport.MaxBacklog {
		t.Fatalf("after %d bytes: %v, want ErrBacklog", sent*size, err)
	}
	// What does arrive has no gaps.
	for i := 0; ; i++ {
		p, err := receive(t, to)
		if errors.Is(err, transport.ErrClosed) {
			return
		}
		if !bytes.Equal(p.Data, packet(i).Data) {
			t.Fatalf("packet %d is wrong, with error %v", i, err)
		}
	}
}

func testDatagramFlood(t *testing.T, from, to transport.Link) {
	datagram := transport.Packet{Data: noise(1, transport.MaxDatagram)}
	for range 3 * transport.MaxBacklog / transport.MaxDatagram {
		must(t, from.Send(datagram))
	}
	must(t, from.Send(reliable([]byte("still here"))))
	for {
		p, err := receive(t, to)
		must(t, err)
		if p.Reliable {
			return
		}
		if !bytes.Equal(p.Data, datagram.Data) {
			t.Fatal("a datagram was damaged")
		}
	}
}
