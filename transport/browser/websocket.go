//go:build js && wasm

package browser

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"syscall/js"
	"time"

	"github.com/orrery/orrery/internal/links/framed"
	"github.com/orrery/orrery/transport"
)

const (
	// maxUnread is how many bytes may wait for Receive. A browser's WebSocket
	// cannot be told to pause, so beyond this the link ends.
	maxUnread = 4 * transport.MaxBacklog

	// maxBuffered is how many bytes are left with the browser to send. The
	// rest wait in the link's queue, where its limits apply.
	maxBuffered = 16 << 10

	// bufferPoll is how often a full buffer is looked at: no event says that it has drained.
	bufferPoll = 5 * time.Millisecond

	normalClosure = 1000
)

// webSocket implements framed.Socket.
type webSocket struct {
	ws       js.Value
	handlers map[string]js.Func
	opened   chan struct{}
	arrived  chan struct{} // wakes ReadMessage
	gone     context.Context
	leave    context.CancelCauseFunc

	mu      sync.Mutex
	inbox   [][]byte
	unread  int
	stopped bool
}

func dialWebSocket(ctx context.Context, url string) (*framed.Link, error) {
	ws, err := construct("WebSocket", url)
	if err != nil {
		return nil, err
	}
	ws.Set("binaryType", "arraybuffer")
	s := &webSocket{ws: ws, handlers: map[string]js.Func{}, opened: make(chan struct{}), arrived: make(chan struct{}, 1)}
	s.gone, s.leave = context.WithCancelCause(context.Background())
	s.handle("onopen", func(js.Value) { close(s.opened) })
	s.handle("onmessage", s.onMessage)
	s.handle("onclose", s.onClose)

	select {
	case <-s.opened:
		return framed.OverSocket(s), nil
	case <-s.gone.Done():
		err = errors.New("the server refused it, or cannot be reached") // browsers do not say which
	case <-ctx.Done():
		err = ctx.Err()
	}
	s.Abort()
	return nil, err
}

func (s *webSocket) handle(name string, handler func(event js.Value)) {
	s.handlers[name] = js.FuncOf(func(_ js.Value, args []js.Value) any {
		handler(args[0])
		return nil
	})
	s.ws.Set(name, s.handlers[name])
}

func (s *webSocket) onMessage(event js.Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch data := event.Get("data"); {
	case s.stopped || s.gone.Err() != nil:
	case data.Type() == js.TypeString:
		s.leave(fmt.Errorf("%w: a text message", framed.ErrMalformed))
	case s.unread+data.Get("byteLength").Int() > maxUnread:
		s.leave(fmt.Errorf("more than %d bytes arrived and were not read", maxUnread))
	default:
		message := toGo(uint8Array.New(data))
		s.inbox = append(s.inbox, message)
		s.unread += len(message)
		s.wake()
	}
}

func (s *webSocket) onClose(event js.Value) {
	if code := event.Get("code").Int(); code != normalClosure {
		s.leave(fmt.Errorf("the WebSocket ended with code %d", code))
		return
	}
	s.leave(io.EOF)
}

func (s *webSocket) wake() {
	select {
	case s.arrived <- struct{}{}:
	default:
	}
}

func (s *webSocket) ReadMessage() ([]byte, error) {
	for {
		if message, err := s.next(); message != nil || err != nil {
			return message, err
		}
		select {
		case <-s.arrived:
		case <-s.gone.Done():
		}
	}
}

// next returns neither a message nor an error if there is more to wait for.
func (s *webSocket) next() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return nil, transport.ErrClosed
	}
	if len(s.inbox) == 0 {
		return nil, context.Cause(s.gone)
	}
	message := s.inbox[0]
	s.inbox[0] = nil
	s.inbox = s.inbox[1:]
	s.unread -= len(message)
	return message, nil
}

func (s *webSocket) WriteMessage(b []byte) error {
	for s.gone.Err() == nil {
		if s.ws.Get("bufferedAmount").Int() <= maxBuffered {
			s.ws.Call("send", toJS(b))
			return nil
		}
		time.Sleep(bufferPoll)
	}
	return context.Cause(s.gone)
}

func (s *webSocket) StopReading() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
	s.wake()
}

func (s *webSocket) Finish() {
	s.ws.Call("close", normalClosure)
	<-s.gone.Done()
}

func (s *webSocket) Abort() {
	for name, handler := range s.handlers {
		s.ws.Set(name, js.Null())
		handler.Release()
	}
	s.ws.Call("close")
	s.leave(transport.ErrClosed)
}
