package signed

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// Why a book refuses an input or a statement. In a host's log, each shows a forgery.
var (
	ErrAbsent = errors.New("they have had no station in this reign")
	ErrOrder  = errors.New("its number does not follow those before")
	ErrCredit = fmt.Errorf("they have not signed for the last %d", Credit)
	ErrStale  = errors.New("their statement is not for the inputs that await one")
	ErrForged = errors.New("what they signed is not what was stepped")
)

// Book is what a host has used of its peers' inputs in one reign. It is a function
// of the calls that succeed, so an audit that repeats them has the same book.
// The zero Book has no players.
type Book struct {
	instance wire.Instance
	reign    wire.Reign
	host     schema.Player
	tabs     []tab

	scratch []byte
}

// tab is the inputs that one player has yet to sign for.
type tab struct {
	player  schema.Player
	station wire.Station

	// A station with no key is taken at the host's word.
	key   wire.Key
	since uint32

	next     uint32 // the lowest number that may be used
	unsigned []byte // inputs, one after another
	count    int    // of those

	tally
}

// tally is what outlasts a tab, for as long as its player has a seat.
type tally struct {
	used   uint32 // how many inputs
	serial uint64 // of the last that the node attested
}

// Seat follows a roster. A player's tab outlasts a dropped link, and only the
// player can begin a new one: with another station, key or first number.
func (b *Book) Seat(roster *wire.Roster) {
	b.instance, b.reign, b.host = roster.Instance, roster.Reign, roster.Host
	b.tabs = slices.DeleteFunc(b.tabs, func(t tab) bool {
		return !slices.ContainsFunc(roster.Seats, func(seat wire.Seat) bool { return seat.Player == t.player })
	})
	for _, seat := range roster.Seats {
		fresh := tab{player: seat.Player, station: seat.Station, key: seat.Key, since: seat.Since, next: seat.Since}
		switch t := b.tab(seat.Player); {
		case seat.Station == 0 || seat.Player == b.host:
		case t == nil:
			fresh.serial = Serial(roster.Order, 0) // which voids what was attested for an earlier seat
			b.tabs = append(b.tabs, fresh)
		case !t.holds(&seat):
			fresh.tally = t.tally
			*t = fresh
		}
	}
}

func (t *tab) holds(seat *wire.Seat) bool {
	return t.station == seat.Station && t.since == seat.Since && t.key == seat.Key
}

func (t *tab) signs() bool { return t != nil && t.key != wire.Key{} }

func (b *Book) tab(player schema.Player) *tab {
	for i := range b.tabs {
		if b.tabs[i].player == player {
			return &b.tabs[i]
		}
	}
	return nil
}

// Use notes that a player's input is stepped, unless it may not be. Its record is
// packed, and seen is as the player sent it.
func (b *Book) Use(player schema.Player, number, seen uint32, packed []byte) error {
	t := b.tab(player)
	switch {
	case t == nil && player != b.host:
		return ErrAbsent
	case t == nil:
		return nil
	case !t.signs():
		t.used++
		return nil
	case number < t.next:
		return ErrOrder
	case t.count >= Credit:
		return ErrCredit
	}
	t.unsigned, t.next, t.count = input{number, seen, packed}.append(t.unsigned), number+1, t.count+1
	t.used++
	return nil
}

// Serial numbers an input that the node attests, given the order of the last roster that it sent, and a count from 1.
func Serial(order, count uint32) uint64 { return uint64(order)<<32 | uint64(count) }

// UseAttested is Use for an input that the node has attested, which takes no credit.
func (b *Book) UseAttested(player schema.Player, serial uint64) error {
	t := b.tab(player)
	switch {
	case t == nil:
		return ErrAbsent
	case serial <= t.serial:
		return ErrOrder
	}
	t.used, t.serial = t.used+1, serial
	return nil
}

// Served counts the inputs that have been used of each peer.
func (b *Book) Served() (served []wire.Served) {
	for _, t := range b.tabs {
		served = append(served, wire.Served{Player: t.player, Inputs: t.used})
	}
	return served
}

// inputs yields the number of each unsigned input, and where it ends.
func (t *tab) inputs(yield func(number uint32, end int) bool) {
	for s := wire.Reader(t.unsigned); len(s.Data()) > 0; {
		var in input
		if in.stream(s); s.Err() != nil || !yield(in.number, len(t.unsigned)-len(s.Data())) {
			return
		}
	}
}

// Owes reports whether a player has inputs to sign for.
func (b *Book) Owes(player schema.Player) bool {
	t := b.tab(player)
	return t != nil && t.count > 0
}

// Request appends a request for a statement of all that a player owes.
func (b *Book) Request(dst []byte, player schema.Player) []byte {
	var runs []run
	if t := b.tab(player); t != nil {
		next := uint32(0)
		for number := range t.inputs {
			if number != next || runs == nil {
				runs = append(runs, run{skip: number - next})
			}
			runs[len(runs)-1].count++
			next = number + 1
		}
	}
	s := wire.Writer(dst)
	streamRuns(s, &runs)
	return s.Data()
}

// Accept takes a player's statement, and renews their credit for the inputs that
// it confirms. After an error nothing has changed. Only [ErrForged] was costly to find.
func (b *Book) Accept(player schema.Player, data []byte) error {
	var m statement
	if err := m.unmarshal(data); err != nil {
		return fmt.Errorf("their statement is malformed: %w", err)
	}
	t := b.tab(player)
	if !t.signs() {
		return ErrStale
	}
	count, size := t.find(&m)
	if count == 0 {
		return ErrStale
	}
	b.scratch = append(appendHeading(b.scratch[:0], b.instance, b.reign, player), t.unsigned[:size]...)
	if !ed25519.Verify(t.key[:], b.scratch, m.signature[:]) {
		return ErrForged
	}
	t.unsigned, t.count = slices.Delete(t.unsigned, 0, size), t.count-count
	return nil
}

// find measures the inputs that a statement names, if they are the oldest that are unsigned.
func (t *tab) find(m *statement) (count, size int) {
	for number, end := range t.inputs {
		if count == 0 && number != m.first {
			break
		}
		if count++; number == m.last {
			return count, end
		}
	}
	return 0, 0
}

// Stream writes the whole book, or reads one that may be hostile.
func (b *Book) Stream(s *wire.Stream) {
	wire.Uint(s, &b.instance)
	wire.Uint(s, &b.reign)
	wire.Uint(s, &b.host)
	wire.List(s, &b.tabs, wire.MaxStations, (*tab).stream)
}

func (t *tab) stream(s *wire.Stream) {
	wire.Uint(s, &t.player)
	wire.Uint(s, &t.station)
	wire.Optional(s, &t.key)
	wire.Uint(s, &t.since)
	wire.Uint(s, &t.next)
	wire.Uint(s, &t.used)
	wire.Uint(s, &t.serial)
	s.Bytes(&t.unsigned, Credit*2*maxPacked)
	if !s.Reading() {
		return
	}
	t.unsigned = bytes.Clone(t.unsigned) // which Accept writes over
	size := 0
	for _, end := range t.inputs {
		t.count, size = t.count+1, end
	}
	if size != len(t.unsigned) || t.count > Credit {
		s.Fail(fmt.Errorf("the unsigned inputs of player %d are malformed, or too many", t.player))
	}
}
