package direct_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/orrery/orrery/transport"
	"github.com/orrery/orrery/transport/direct"
	"github.com/orrery/orrery/transport/native"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A connector for a node on loopback uses no other address, and does not need the node.
var connector = direct.Connector("http://127.0.0.1:7350", native.Options{})

// meet connects two ends, whose signals pass through edit as a list of words.
// Once either has failed, the other is stopped.
func meet(t *testing.T, edit func(from int, words []string)) (links [2]transport.PeerLink, errs [2]error) {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	signals := [2]chan []byte{make(chan []byte, 1), make(chan []byte, 1)}
	var meeting sync.WaitGroup
	for i := range links {
		meeting.Go(func() {
			links[i], errs[i] = connector.Connect(ctx, transport.Meeting{First: i == 0, Signals: signals[i], Signal: func(data []byte) {
				words := strings.Fields(string(data))
				edit(i, words)
				signals[1-i] <- []byte(strings.Join(words, " "))
			}})
			if errs[i] != nil {
				cancel()
			} else {
				t.Cleanup(func() { links[i].Close() })
			}
		})
	}
	meeting.Wait()
	return links, errs
}

func TestDatagramsCrossOnLoopbackAlone(t *testing.T) {
	links, errs := meet(t, func(_ int, words []string) {
		for i := 4; i < len(words); i += 2 {
			if !netip.MustParseAddr(words[i]).IsLoopback() {
				t.Errorf("%s was offered", words[i])
			}
		}
	})
	if err := errors.Join(errs[:]...); err != nil {
		t.Fatal(err)
	}
	for i, link := range links {
		want := bytes.Repeat([]byte{byte(i)}, transport.MaxDatagram)
		link.Send(append(bytes.Clone(want), 0)) // too large
		link.Send(want)
		if got, err := links[1-i].Receive(); err != nil || !bytes.Equal(got, want) {
			t.Errorf("end %d sent %d bytes, and %d came: %v", i, len(want), len(got), err)
		}
	}
	links[0].Close()
	for i, link := range links {
		if _, err := link.Receive(); !errors.Is(err, transport.ErrClosed) {
			t.Errorf("after a close, end %d gives %v", i, err)
		}
	}
}

func TestAWrongFingerprintFails(t *testing.T) {
	for impostor := range 2 {
		links, errs := meet(t, func(from int, words []string) {
			if from == impostor {
				words[3] = strings.Repeat("a7:", 31) + "a7"
			}
		})
		if err := errors.Join(errs[:]...); links[1-impostor] != nil || !strings.Contains(err.Error(), "does not hold the key") {
			t.Errorf("end %d has another key than was signalled, and the ends say: %v", impostor, errs)
		}
	}
}

func TestAnAddressThatAnotherNamesGetsOnlyAFewSmallChecks(t *testing.T) {
	bystander, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer bystander.Close()
	signals := make(chan []byte, 1)
	signals <- fmt.Appendf(nil, "webrtc/1 %s %[1]s %sa7%s", strings.Repeat("u", 64), strings.Repeat("a7:", 31),
		strings.Repeat(fmt.Sprint(" 127.0.0.1 ", bystander.LocalAddr().(*net.UDPAddr).Port), 20))
	var meeting sync.WaitGroup
	defer meeting.Wait()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	meeting.Go(func() { _, _ = connector.Connect(ctx, transport.Meeting{Signals: signals, Signal: func([]byte) {}}) })

	const most = 16 // the first, and maxChecks more
	checks, packet := map[netip.AddrPort]int{}, make([]byte, 1500)
	for quiet := 30 * time.Second; ; quiet = time.Second {
		_ = bystander.SetReadDeadline(time.Now().Add(quiet))
		size, from, err := bystander.ReadFromUDPAddrPort(packet)
		if err != nil {
			break
		}
		if checks[from]++; checks[from] > most || size > 200 {
			t.Fatalf("check %d from %s has %d bytes", checks[from], from, size)
		}
	}
	if t.Log(checks); len(checks) == 0 {
		t.Error("the address was never tried")
	}
}

func TestAMalformedSignalFails(t *testing.T) {
	_, errs := meet(t, func(_ int, words []string) { words[0] = "v=0" })
	if errs[0] == nil || errs[1] == nil || !strings.Contains(errs[1].Error(), "webrtc/1") {
		t.Errorf("the ends say: %v", errs)
	}
}
