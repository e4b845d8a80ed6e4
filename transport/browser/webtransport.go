//go:build js && wasm

package browser

import (
	"context"
	"io"
	"sync"
	"syscall/js"

	"github.com/orrery/orrery/internal/links/framed"
)

// bufferedDatagrams is how many the browser holds in each direction. Its
// default is so low that it drops part of any burst.
const bufferedDatagrams = 128

func dialWebTransport(ctx context.Context, e framed.Endpoint) (*framed.Link, error) {
	var hashes []any
	for _, hash := range e.Hashes {
		hashes = append(hashes, object{"algorithm": "sha-256", "value": toJS(hash[:])})
	}
	session, err := construct("WebTransport", "https://"+e.Address+framed.LinkPath, object{
		"serverCertificateHashes": hashes,
		"congestionControl":       "low-latency",
	})
	if err != nil {
		return nil, err
	}
	// Failures show on the stream. This only keeps the rejection from being reported as unhandled.
	go func() { _, _ = await(context.Background(), session.Get("closed")) }()

	open, cancel := context.WithCancel(context.Background())
	hangUp := sync.OnceFunc(func() {
		cancel()
		session.Call("close")
	})
	stream, err := openStream(ctx, session)
	if err != nil {
		hangUp()
		return nil, err
	}
	return framed.OverSession(framed.WebTransport, framed.Session{
		Stream:    newPipe(open, stream.Get("readable"), stream.Get("writable")),
		Datagrams: datagramPipe(open, session.Get("datagrams")),
		HangUp:    hangUp,
	}), nil
}

func openStream(ctx context.Context, session js.Value) (js.Value, error) {
	if _, err := await(ctx, session.Get("ready")); err != nil {
		return js.Undefined(), err
	}
	return await(ctx, session.Call("createBidirectionalStream"))
}

// datagramPipe knows both the older and the newer names in the standard.
func datagramPipe(open context.Context, datagrams js.Value) *pipe {
	for _, limit := range []string{
		"incomingHighWaterMark", "incomingMaxBufferedDatagrams",
		"outgoingHighWaterMark", "outgoingMaxBufferedDatagrams",
	} {
		datagrams.Set(limit, bufferedDatagrams)
	}
	if datagrams.Get("createWritable").Type() == js.TypeFunction {
		return newPipe(open, datagrams.Get("readable"), datagrams.Call("createWritable"))
	}
	return newPipe(open, datagrams.Get("readable"), datagrams.Get("writable"))
}

// pipe is a pair of JavaScript streams, used either as a byte stream or for
// datagrams. Awaiting each write is what lets the link see its backlog.
type pipe struct {
	open           context.Context
	reader, writer js.Value
	rest           []byte // what Read has left of the last chunk
}

func newPipe(open context.Context, readable, writable js.Value) *pipe {
	return &pipe{open: open, reader: readable.Call("getReader"), writer: writable.Call("getWriter")}
}

func (p *pipe) ReceiveDatagram(ctx context.Context) ([]byte, error) {
	result, err := await(ctx, p.reader.Call("read"))
	if err != nil {
		return nil, err
	}
	if result.Get("done").Bool() {
		return nil, io.EOF
	}
	return toGo(result.Get("value")), nil
}

func (p *pipe) SendDatagram(b []byte) error {
	_, err := await(p.open, p.writer.Call("write", toJS(b)))
	return err
}

func (p *pipe) Read(b []byte) (n int, err error) {
	if len(p.rest) == 0 {
		p.rest, err = p.ReceiveDatagram(p.open)
	}
	n = copy(b, p.rest)
	p.rest = p.rest[n:]
	return n, err
}

func (p *pipe) Write(b []byte) (int, error) {
	if err := p.SendDatagram(b); err != nil {
		return 0, err
	}
	return len(b), nil
}

func (p *pipe) Close() error {
	_, err := await(p.open, p.writer.Call("close"))
	return err
}
