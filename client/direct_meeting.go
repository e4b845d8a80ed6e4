package client

import (
	"time"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/transport"
)

const (
	// meetWithin is how long two connectors have to open a link.
	meetWithin = 10 * time.Second

	// The wait before each try doubles between these. It starts again once a link has lasted for goodAfter.
	firstRetry   = time.Second
	longestRetry = time.Minute
	goodAfter    = 30 * time.Second

	// A station earns a meeting every meetEvery, and saves up maxMeetings. A contact's
	// own waits would not do: they begin again for each new player, or run of a game.
	meetEvery   = 2 * time.Second
	maxMeetings = wire.MaxStations
)

// backoff spaces out the tries at something that may never work.
type backoff struct {
	wait time.Duration
	next time.Time
}

// try reports whether a try is due, and if so counts it.
func (b *backoff) try(now time.Time) bool {
	if now.Before(b.next) {
		return false
	}
	b.wait = min(max(2*b.wait, firstRetry), longestRetry)
	b.next = now.Add(b.wait)
	return true
}

// meeting is the state of the talk that opens a contact's direct link.
type meeting struct {
	number uint32     // as the first station called it
	link   DirectLink // once both have agreed
	began  time.Time

	sent, received int // signals

	// A station limits the calls that it accepts as well as those that it makes,
	// since each lets the other point its connector at some addresses.
	invitations, acceptances backoff
}

// invite asks for a meeting, if there is no link and it is time to try.
func (s *Station) invite(now time.Time, c *contact) {
	m := &c.meeting
	switch {
	case !s.link.contacts.direct || m.link != 0 || !m.invitations.try(now):
	case s.player < c.player:
		m.number = s.rand.Uint32() | 1
		s.link.signal(c, wire.Call, nil)
	default:
		s.link.signal(c, wire.Knock, nil)
	}
}

func (l *link) signal(c *contact, step wire.Step, data []byte) {
	l.send(&wire.Signal{Between: wire.Between{Peer: c.player}, Step: step, Meeting: c.meeting.number, Data: data})
}

func (s *Station) receiveSignal(now time.Time, signal *wire.Signal) {
	l := &s.link
	c := s.sender(signal.Between)
	if c == nil || !l.contacts.direct {
		return
	}
	m, first := &c.meeting, s.player < c.player
	current := signal.Meeting == m.number && m.number != 0
	switch {
	case signal.Step == wire.Knock && first:
		c.wanted = true
	case signal.Step == wire.Call && !first && l.contacts.mayMeet(now) && m.acceptances.try(now):
		m.acceptances.next = now.Add(m.acceptances.wait / 2) // so as never to turn away a caller who has waited
		l.drop(c)
		m.number = signal.Meeting
		l.signal(c, wire.Accept, nil)
		l.meet(now, c, MeetSecond)
	case signal.Step == wire.Accept && first && current && m.link == 0 && l.contacts.mayMeet(now):
		l.meet(now, c, MeetFirst)
	case signal.Step == wire.Pass && current && m.link != 0 && m.received < transport.MaxSignals:
		m.received++
		l.order(c, PassSignal, signal.Data)
	}
}

func (cs *contacts) mayMeet(now time.Time) bool { return cs.met.Sub(now) <= (maxMeetings-1)*meetEvery }

func (l *link) meet(now time.Time, c *contact, verb DirectVerb) {
	l.contacts.met = now.Add(max(l.contacts.met.Sub(now), 0) + meetEvery)
	l.contacts.lastLink++
	m := &c.meeting
	m.link, m.began, m.sent, m.received = l.contacts.lastLink, now, 0, 0
	l.order(c, verb, nil)
}

func (l *link) order(c *contact, verb DirectVerb, data []byte) {
	l.out.Direct = append(l.out.Direct, DirectOrder{c.meeting.link, verb, data})
}

func (l *link) tendMeeting(now time.Time, c *contact) {
	m := &c.meeting
	switch age := now.Sub(m.began); {
	case m.link == 0:
	case !c.path.open && age > meetWithin:
		l.drop(c)
	case age > goodAfter && c.path.alive(now):
		m.invitations, m.acceptances = backoff{}, backoff{}
	}
}

// drop ends a contact's meeting or link, if it has one. Its packets take the relay.
func (l *link) drop(c *contact) {
	m := &c.meeting
	if m.link != 0 {
		l.order(c, CloseLink, nil)
		m.invitations.next = l.contacts.now.Add(m.invitations.wait)
	}
	m.number, m.link, c.path = 0, 0, path{trusted: c.path.trusted}
}

// DirectSignal sends a signal from a meeting's connector to the other end's.
// One that is past the limits of package transport ends the meeting.
func (s *Station) DirectSignal(link DirectLink, data []byte) {
	switch c := s.link.contacts.on(link); {
	case c == nil:
	case len(data) > transport.MaxSignal || c.meeting.sent == transport.MaxSignals:
		s.link.drop(c)
	default:
		c.meeting.sent++
		s.link.signal(c, wire.Pass, data)
	}
}

// DirectOpened tells the station that a meeting has opened its link.
func (s *Station) DirectOpened(now time.Time, link DirectLink) {
	if c := s.link.contacts.on(link); c != nil {
		c.path = path{open: true, opened: now, doubted: now, served: now}
	}
}

// DirectClosed tells the station that a meeting has failed, or that its link has closed.
func (s *Station) DirectClosed(link DirectLink) {
	if c := s.link.contacts.on(link); c != nil {
		s.link.drop(c)
	}
}
