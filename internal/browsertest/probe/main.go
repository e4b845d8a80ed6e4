//go:build js && wasm

// Probe is the station in the tests of transport/browser. It runs in a Web
// Worker with the arguments URL, PROTOCOL and CHECK, makes that check against
// an echo node, and posts the protocol that it used and any error.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"syscall/js"

	"github.com/orrery/orrery/internal/links/framed"
	"github.com/orrery/orrery/transport"
	"github.com/orrery/orrery/transport/browser"
)

var checks = map[string]func(transport.Link) error{
	"sizes":     sizes,
	"order":     order,
	"flood":     flood,
	"backlog":   backlog,
	"dismissed": dismissed,
	"farewell":  farewell,
}

func main() {
	result := map[string]any{}
	link, err := browser.Dialer(os.Args[1], browser.Options{Protocol: os.Args[2]})(context.Background())
	if err == nil {
		result["protocol"] = link.Protocol()
		err = checks[os.Args[3]](link)
		link.Close()
		<-link.(*framed.Link).Done()
	}
	if err != nil {
		result["error"] = err.Error()
	}
	js.Global().Call("postMessage", result)
	select {} // promises may still settle
}

func packet(fill, size int, reliable bool) transport.Packet {
	return transport.Packet{Data: bytes.Repeat([]byte{byte(fill)}, size), Reliable: reliable}
}

func text(s string) transport.Packet { return transport.Packet{Data: []byte(s), Reliable: true} }

func expect(link transport.Link, want transport.Packet) error {
	got, err := link.Receive()
	if err == nil && (got.Reliable != want.Reliable || !bytes.Equal(got.Data, want.Data)) {
		err = fmt.Errorf("received %d bytes %.8q, want %d bytes %.8q", len(got.Data), got.Data, len(want.Data), want.Data)
	}
	return err
}

// echo sends all the packets, then expects them back in order.
func echo(link transport.Link, packets ...transport.Packet) error {
	for _, p := range packets {
		if err := link.Send(p); err != nil {
			return err
		}
	}
	for _, p := range packets {
		if err := expect(link, p); err != nil {
			return err
		}
	}
	return nil
}

func sizes(link transport.Link) error {
	for _, p := range []transport.Packet{
		packet(1, 0, true), packet(2, transport.MaxReliable, true),
		packet(3, 1, false), packet(4, transport.MaxDatagram, false),
	} {
		if err := echo(link, p); err != nil {
			return err
		}
	}
	return nil
}

func order(link transport.Link) error {
	var packets []transport.Packet
	for i := range 500 {
		packets = append(packets, packet(i, i*7%900, true))
	}
	return echo(link, packets...)
}

func flood(link transport.Link) error {
	for range 3 * transport.MaxBacklog / transport.MaxDatagram {
		if err := link.Send(packet(1, transport.MaxDatagram, false)); err != nil {
			return err
		}
	}
	if err := link.Send(text("still here")); err != nil {
		return err
	}
	for {
		if p, err := link.Receive(); err != nil || p.Reliable {
			return err
		}
	}
}

func backlog(link transport.Link) error {
	var err error
	for i := 0; i < 100 && err == nil; i++ {
		err = link.Send(packet(i, transport.MaxReliable, true))
	}
	return wantError(err, transport.ErrBacklog)
}

func dismissed(link transport.Link) error {
	if err := errors.Join(link.Send(text("dismiss me")), expect(link, text("dismissed"))); err != nil {
		return err
	}
	_, err := link.Receive()
	if errors.Is(err, framed.ErrIdle) {
		return err
	}
	return wantError(err, transport.ErrClosed)
}

func farewell(link transport.Link) error {
	return errors.Join(link.Send(packet(1, 100<<10, true)), link.Send(text("farewell")))
}

func wantError(got, want error) error {
	if errors.Is(got, want) {
		return nil
	}
	return errors.Join(fmt.Errorf("want the error: %w", want), got)
}
