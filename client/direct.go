package client

import (
	"slices"
	"time"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/transport"
)

// DirectLink names one direct link, from the order that begins it. Zero is none.
type DirectLink uint32

// DirectOrder is something that a station asks its caller to do with a direct link.
type DirectOrder struct {
	Link DirectLink
	Verb DirectVerb
	Data []byte // the caller's to keep
}

// DirectVerb is what a [DirectOrder] asks for.
type DirectVerb uint8

// The caller answers either kind of Meet with DirectOpened or DirectClosed.
const (
	MeetFirst    DirectVerb = iota + 1 // begin a [transport.Meeting], as its first end
	MeetSecond                         // or as the other
	PassSignal                         // give Data to the meeting
	SendDatagram                       // send Data on the open link
	CloseLink                          // end the meeting or the link
)

const (
	// maxContacts is everyone in both of a station's instances. Any more stay on the relay.
	maxContacts = 2 * wire.MaxStations

	// forgetAfter is how long a contact outlasts its seat. A fireteam that moves
	// to another instance thus keeps its links.
	forgetAfter = 5 * time.Second
)

// contact is what a station knows of the ways to reach one other. It belongs to
// neither a bubble nor a reign nor the link to the node, and outlasts them all.
type contact struct {
	player  schema.Player
	station wire.Station // zero until a roster has named it
	seated  time.Time    // when one last did

	// wanted is set once either station has had something for the other.
	wanted bool

	// vouched is set while a roster is taken to be wrong that the player is away.
	vouched bool

	meeting meeting
	path    path
	packing packing
}

// contacts is a station's part in direct links and compression. It stays empty
// for one that has neither.
type contacts struct {
	all        []*contact
	direct     bool
	compressor transport.Compressor
	lastLink   DirectLink
	now        time.Time // of the latest tick
	met        time.Time // by when the meetings so far will have been earned
	scratch    []byte
}

func (cs *contacts) find(player schema.Player) *contact {
	for _, c := range cs.all {
		if c.player == player {
			return c
		}
	}
	return nil
}

// add returns a player's contact, making it if need be. It is nil if there is no use or no room for one.
func (cs *contacts) add(player schema.Player) *contact {
	c := cs.find(player)
	if c == nil && (cs.direct || cs.compressor != nil) && len(cs.all) < maxContacts {
		c = &contact{player: player, seated: cs.now}
		cs.all = append(cs.all, c)
	}
	return c
}

func (cs *contacts) on(link DirectLink) *contact {
	for _, c := range cs.all {
		if c.meeting.link == link && link != 0 {
			return c
		}
	}
	return nil
}

// SetRelayOnly changes [Config.RelayOnly]. Setting it closes every direct link,
// but those who were linked have already seen the player's address.
func (s *Station) SetRelayOnly(relayOnly bool) {
	l := &s.link
	direct := s.config.Connector != nil && !relayOnly
	if direct == l.contacts.direct {
		return
	}
	l.contacts.direct = direct
	l.send(&wire.Reach{Direct: direct})
	for _, c := range l.contacts.all {
		l.drop(c)
		c.meeting = meeting{}
	}
}

// seatOf returns a player's seat in either of the station's bubbles, preferring one where they are present.
func (s *Station) seatOf(player schema.Player) (found wire.Seat) {
	for b := range s.bubbles {
		if seat := b.seat(player); seat.Station != 0 || found.Player == 0 {
			found = seat
		}
	}
	return found
}

// sender returns the contact that a message is from, or nil if the rosters know of no such station.
func (s *Station) sender(from wire.Between) *contact {
	if s.seatOf(from.Peer).Station != from.Station {
		return nil
	}
	c := s.link.contacts.add(from.Peer)
	if c != nil {
		s.follow(c)
	}
	return c
}

// follow brings a contact into line with the rosters. A player whose game has
// restarted is a stranger again.
func (s *Station) follow(c *contact) wire.Seat {
	seat := s.seatOf(c.player)
	if seat.Station != 0 && seat.Station != c.station {
		s.link.drop(c)
		*c = contact{player: c.player, station: seat.Station, wanted: c.wanted}
	}
	if seat.Player != 0 {
		c.seated = s.link.contacts.now
	}
	return seat
}

// tendContacts ends each tick, once its packets have been sent.
func (s *Station) tendContacts(now time.Time) {
	l := &s.link
	l.contacts.all = slices.DeleteFunc(l.contacts.all, func(c *contact) bool {
		if seat := s.follow(c); seat.Station != 0 && c.wanted && l.welcomed {
			l.greet(now, c)
			s.invite(now, c)
		}
		l.tendMeeting(now, c)
		l.tendPath(now, c)
		if c.vouched && !c.path.alive(now) {
			c.vouched = false
			for b := range s.bubbles {
				b.roster.Serial = 0 // which asks for the node's word again
			}
		}
		gone := now.Sub(c.seated) > forgetAfter
		if gone {
			l.drop(c)
		}
		return gone
	})
}

// vouch corrects a roster that has a player away whom this station still hears
// directly, as a restarted node's does until everyone has dialled again. It
// holds only within a reign, since whoever is away hears of no election.
func (b *bubble) vouch(now time.Time, sent *wire.Roster) wire.Roster {
	roster := *sent
	roster.Seats = slices.Clone(sent.Seats)
	for i := range roster.Seats {
		seat := &roster.Seats[i]
		c := b.station.link.contacts.find(seat.Player)
		if c != nil && seat.Station == 0 && roster.Reign == b.roster.Reign && b.seat(c.player).Station == c.station && c.path.alive(now) {
			seat.Station, c.vouched = c.station, true
		}
	}
	return roster
}

// isDirect reports whether a direct link to a player is working.
func (cs *contacts) isDirect(player schema.Player) bool {
	c := cs.find(player)
	return c != nil && c.path.alive(cs.now)
}
