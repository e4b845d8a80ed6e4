package client

import (
	"errors"
	"fmt"
	"time"

	"github.com/orrery/orrery/internal/wire"
)

// Why a station stops for good. [Status.Err] wraps one of these.
var (
	ErrUnauthorised = errors.New("sign in again")
	ErrDisplaced    = errors.New("playing somewhere else")
	ErrIncompatible = errors.New("the game and the server do not match")
)

const (
	// keepalive is how often an idle station speaks to its node.
	keepalive = 5 * time.Second

	// A station that expects to hear something pings after doubtAfter of
	// silence, and gives the link up after giveUpAfter. That is far sooner
	// than a transport notices that its server has gone.
	doubtAfter  = 400 * time.Millisecond
	giveUpAfter = 3 * time.Second

	// hostDoubtAfter stands for doubtAfter on a host whose links are all direct.
	// It expects nothing of the node, but must be back soon after a restart.
	hostDoubtAfter = time.Second

	// The wait before each dial doubles between these. The longest is shorter
	// than the time that a restarted node allows a host to come back in.
	firstRedial   = 100 * time.Millisecond
	longestRedial = 2 * time.Second

	// longestHint is the most that a busy node can make a station wait.
	longestHint = time.Minute
)

// link is the state of the connection to a node, and of the ways to other stations.
type link struct {
	out Output

	dialling bool
	open     bool
	welcomed bool
	err      error

	redial     time.Duration
	redialAt   time.Time
	heard      time.Time
	pinged     time.Time
	unanswered time.Time // when the first ping since anything was heard went out
	roundTrip  time.Duration

	contacts contacts
	relayed  time.Time // when a packet last needed the relay
}

func (l *link) send(m wire.Message) {
	if l.welcomed {
		l.out.Packets = append(l.out.Packets, wire.Encode(m))
	}
}

func (l *link) hear(now time.Time) { l.heard, l.unanswered = now, time.Time{} }

func (l *link) ping(now time.Time) {
	l.pinged = now
	if l.unanswered.IsZero() {
		l.unanswered = now
	}
	l.send(&wire.Ping{Stamp: uint32(now.UnixMilli())})
}

func (l *link) pong(now time.Time, m *wire.Ping) {
	sample := min(time.Duration(uint32(now.UnixMilli())-m.Stamp)*time.Millisecond, giveUpAfter)
	if l.roundTrip == 0 || sample < l.roundTrip {
		l.roundTrip = sample
	} else {
		// One stall should not make a good link look bad.
		l.roundTrip += (sample - l.roundTrip) / 8
	}
}

// SetToken replaces [Config.Token] for the links that open from now on.
func (s *Station) SetToken(token string) { s.config.Token = token }

// Opened tells the station that a Dial or a Move has succeeded.
func (s *Station) Opened(now time.Time) {
	l := &s.link
	l.dialling = false
	if l.err != nil {
		l.out.Hangup = true
		return
	}
	l.open, l.welcomed, l.heard, l.unanswered = true, false, now, now
	hello := &wire.Hello{Version: wire.Version, Token: s.config.Token, Station: s.id}
	if game := &s.config.Game; len(game.Modes) == 0 { // any other may only ever play matches
		hello.Schema = game.Schema.Hash()
	}
	l.out.Packets = append(l.out.Packets, wire.Encode(hello))
}

// Closed tells the station that a Dial has failed, or that the link has closed
// without a Hangup. The station keeps its world, and dials again.
func (s *Station) Closed(now time.Time) {
	l := &s.link
	l.dialling, l.open, l.welcomed = false, false, false
	l.out.Packets = l.out.Packets[:0]
	l.redial = min(max(2*l.redial, firstRedial), longestRedial)
	l.redialAt = now.Add(l.redial/2 + time.Duration(s.rand.Int64N(int64(l.redial/2))))
}

func (s *Station) hangUp(now time.Time) {
	s.Closed(now)
	s.link.out.Hangup = true
}

// stop ends the station for good.
func (s *Station) stop(err error) {
	s.SetRelayOnly(true)
	s.link = link{err: err, out: Output{Hangup: true, Direct: s.link.out.Direct}}
	s.here, s.near = nil, nil
}

func (s *Station) tendLink(now time.Time) {
	l := &s.link
	l.contacts.now = now
	switch {
	case l.err != nil || l.dialling:
	case !l.open:
		if !now.Before(l.redialAt) {
			l.dialling, l.out.Dial = true, true
		}
	case !l.unanswered.IsZero() && now.Sub(l.unanswered) > giveUpAfter:
		s.hangUp(now)
	case now.Sub(l.pinged) >= keepalive:
		l.ping(now)
	case now.Sub(l.heard) > doubtAfter && now.Sub(l.pinged) > doubtAfter && s.expectsNews(now):
		l.ping(now)
	}
}

// expectsNews reports whether silence from the node would be a bad sign.
func (s *Station) expectsNews(now time.Time) bool {
	l := &s.link
	switch {
	case !l.unanswered.IsZero() || s.inMatch(now):
		return true
	case !l.contacts.direct || now.Sub(l.relayed) < doubtAfter || l.contacts.hearsStranded():
		return s.anyBubble((*bubble).expectsNews)
	}
	return s.anyBubble(func(b *bubble) bool {
		return b.reigning() && (b.host.course.Unacknowledged() || b.accompanied() && now.Sub(l.heard) > hostDoubtAfter)
	})
}

func (s *Station) welcome(now time.Time, m *wire.Welcome) {
	if len(m.Schema) > 0 {
		if _, err := agree(s.config.Game.Schema, m.Schema); err != nil {
			s.stop(fmt.Errorf("%w: %w", ErrIncompatible, err))
			return
		}
	}
	s.link.welcomed, s.link.redial = true, 0
	s.player, s.name = m.Player, m.Name
	s.link.ping(now)
	if s.link.contacts.direct {
		s.link.send(&wire.Reach{Direct: true})
	}
	s.commands.resuming, s.commands.sent = m.Resuming, time.Time{}
	if !m.Resuming {
		s.setFireteam(now, &wire.Fireteam{})
	}
}

func (s *Station) goodbye(now time.Time, m *wire.Goodbye) {
	switch m.Cause {
	case wire.Unauthorised:
		s.stop(fmt.Errorf("%w: %s", ErrUnauthorised, m.Reason))
	case wire.Displaced:
		s.stop(fmt.Errorf("%w: %s", ErrDisplaced, m.Reason))
	case wire.Incompatible, wire.Misbehaved:
		s.stop(fmt.Errorf("%w: %s", ErrIncompatible, m.Reason))
	default:
		s.link.redial = longestRedial
		s.hangUp(now)
		if hint := min(m.RetryAfter.Duration(), longestHint); hint > 0 {
			s.link.redialAt = now.Add(hint + time.Duration(s.rand.Int64N(int64(hint/2))))
		}
	}
}
