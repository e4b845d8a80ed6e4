package client

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/orrery/orrery/transport"
)

// dialTimeout bounds one attempt to reach a node, with any fallback.
const dialTimeout = 10 * time.Second

// Session runs a [Station] in real time. It ticks, and dials again whenever
// the link drops. Its methods are safe from any goroutine.
type Session struct {
	dial      transport.Dialer
	token     func(context.Context) (string, error)
	connector transport.Connector
	ctx       context.Context
	cancel    context.CancelFunc
	running   sync.WaitGroup
	arrivals  chan arrival // nil unless the session is polled

	mu       sync.Mutex
	station  *Station
	now, due time.Time // what the station was last told, and when it is next to be ticked
	link     transport.Link
	dialling bool
	direct   map[DirectLink]*directEnd
}

// Connect starts a station. It returns at once: watch [Station.Status].
func Connect(config Config, dial transport.Dialer) *Session {
	s := newSession(config, dial)
	s.running.Go(s.tickAlways)
	return s
}

func newSession(config Config, dial transport.Dialer) *Session {
	s := &Session{dial: dial, token: config.CurrentToken, connector: config.Connector, station: NewStation(config), direct: map[DirectLink]*directEnd{}}
	s.station.keys = keyring{}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// Do calls f with the station, which f must not keep, and the time. For a polled
// session that is the time of the last poll, since later packets may be waiting.
func (s *Session) Do(f func(station *Station, now time.Time)) {
	var at time.Time
	if s.arrivals == nil {
		at = time.Now()
	}
	s.doAt(at, f)
}

// doAt is Do for something that happened at a time, which it never lets run backwards.
func (s *Session) doAt(at time.Time, f func(*Station, time.Time)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at.After(s.now) {
		s.now = at
	}
	f(s.station, s.now)
	s.flush()
}

// Status returns the station's status.
func (s *Session) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.station.Status()
}

// Protocol names what carries the open link, or is empty.
func (s *Session) Protocol() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link == nil {
		return ""
	}
	return s.link.Protocol()
}

// Close ends the session. A host first takes a moment to hand over.
func (s *Session) Close() {
	defer s.Abort()
	for deadline := time.Now().Add(leaveWithin); time.Now().Before(deadline) && s.ctx.Err() == nil; s.Poll(TickTime) {
		var retired bool
		s.Do(func(station *Station, _ time.Time) { retired = station.Retire() })
		if retired {
			return
		}
	}
}

// Abort ends the session at once, with no handover. It asks nothing more of the
// game, so it is safe after a panic in a simulation.
func (s *Session) Abort() {
	s.mu.Lock()
	s.cancel()
	s.hangUp()
	s.mu.Unlock()
	s.running.Wait()
}

func (s *Session) tickAlways() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-timer.C:
			s.Do(func(station *Station, now time.Time) { timer.Reset(station.Tick(now).Sub(now)) })
		}
	}
}

// flush carries out the station's output.
func (s *Session) flush() {
	out := s.station.Output()
	if s.link != nil {
		for _, packet := range out.Packets {
			_ = s.link.Send(packet) // a link that fails closes, which its reader reports
		}
	}
	for _, order := range out.Direct {
		s.obey(order)
	}
	if out.Hangup {
		s.hangUp()
	}
	// A Move that is under way answers a Dial too.
	if (out.Dial || out.Move) && !s.dialling && s.ctx.Err() == nil {
		s.dialling = true
		s.spawn(s.connect)
	}
}

func (s *Session) hangUp() {
	if s.link != nil {
		_ = s.link.Close()
		s.link = nil
	}
}

func (s *Session) open() (transport.Link, error) {
	ctx, cancel := context.WithTimeout(s.ctx, dialTimeout)
	defer cancel()
	if s.token != nil {
		token, err := s.token(ctx)
		if err != nil {
			return nil, err
		}
		s.post(func(station *Station, _ time.Time) { station.SetToken(token) })
	}
	return s.dial(ctx)
}

type closedOnce struct {
	transport.Link
	close func() error
}

func (l *closedOnce) Close() error { return l.close() }

// connect opens a link and reads it until it closes.
func (s *Session) connect() {
	opened, err := s.open()
	if err != nil {
		s.post(func(station *Station, now time.Time) {
			if s.dialling = false; errors.Is(err, ErrUnauthorised) {
				station.stop(err)
			} else if s.link == nil {
				station.Closed(now)
			}
		})
		return
	}
	// A polled session may end before it has taken the link up.
	link := &closedOnce{opened, sync.OnceValue(opened.Close)}
	defer link.Close()
	defer context.AfterFunc(s.ctx, func() { _ = link.Close() })()
	s.post(func(station *Station, now time.Time) {
		s.hangUp()
		if s.ctx.Err() == nil {
			s.link, s.dialling = link, false
			station.Opened(now)
		}
	})
	for open := true; open; {
		packet, err := link.Receive()
		open = err == nil
		s.post(func(station *Station, now time.Time) {
			switch {
			case s.link != link: // the station has hung up
			case err != nil:
				s.hangUp()
				station.Closed(now)
			default:
				station.Receive(now, packet)
			}
		})
	}
}
