package signed

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

const host, peer = schema.Player(7), schema.Player(8)

var (
	update = flag.Bool("update", false, "rewrite the golden file")
	key    = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize))
)

// A pair is a host's book and one peer, who has sent some inputs.
type pair struct {
	roster wire.Roster
	book   Book
	signer *Signer
}

func newPair(sent uint32) *pair {
	p := &pair{signer: NewSigner(key, 1001, 2, peer), roster: wire.Roster{Instance: 1001, Reign: 2, Host: host, Seats: []wire.Seat{
		{Player: peer, Station: 301, Key: wire.Key(key[ed25519.SeedSize:]), Since: 1}, {Player: host, Station: 300},
	}}}
	p.book.Seat(&p.roster)
	p.send(sent)
	return p
}

func recordOf(number uint32) []byte { return []byte{byte(number), 0xaa} }

func (p *pair) send(inputs uint32) {
	for range inputs {
		number := p.signer.Newest() + 1
		p.signer.Note(number, number+50, recordOf(number))
	}
}

// use steps the true inputs from first to last, and returns the first error.
func (p *pair) use(first, last uint32) error {
	for number := first; number <= last; number++ {
		if err := p.book.Use(peer, number, number+50, recordOf(number)); err != nil {
			return err
		}
	}
	return nil
}

func (p *pair) settle() error {
	statement, err := p.signer.Sign(nil, p.book.Request(nil, peer))
	if err != nil {
		return err
	}
	return p.book.Accept(peer, statement)
}

func (p *pair) saved() []byte {
	s := wire.Writer(nil)
	p.book.Stream(s)
	return s.Data()
}

func want(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s gives %v, want %v", what, got, want)
	}
}

func TestGoldenStatement(t *testing.T) {
	p := newPair(9)
	want(t, "some inputs", errors.Join(p.use(3, 4), p.use(7, 7)), nil)
	request := p.book.Request(nil, peer)
	statement, err := p.signer.Sign(nil, request)
	want(t, "signing", errors.Join(err, p.book.Accept(peer, statement)), nil)
	text := fmt.Appendf(nil, "Player 8 in reign 2 of instance 1001. Input n has seen n + 50, and is packed as n, aa. The host has used 3, 4 and 7.\n\n"+
		"Private seed\n% x\n\nKey\n% x\n\nRequest\n% x\n\nWhat is signed\n% x\n\nStatement\n% x\n", key.Seed(), key.Public(), request, p.signer.scratch, statement)
	const file = "testdata/statement.golden"
	if *update {
		want(t, "writing", os.WriteFile(file, text, 0o600), nil)
	}
	if golden, err := os.ReadFile(file); err != nil || !bytes.Equal(golden, text) {
		t.Errorf("%s (%v) is not:\n%s", file, err, text)
	}
}

func TestAnHonestPairNeverRunsOutOfCredit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, next := newPair(0), uint32(1)
		var late [][]byte
		for range 4 {
			for range rapid.IntRange(1, 3).Draw(t, "requests") {
				skipped, used := rapid.Uint32Range(0, 200).Draw(t, "skipped"), rapid.Uint32Range(1, Credit/3).Draw(t, "used")
				p.send(skipped + used)
				if next += skipped + used; p.use(next-used, next-1) != nil {
					t.Fatal("a true input is refused")
				}
				statement, _ := p.signer.Sign(nil, p.book.Request(nil, peer))
				late = append(late, statement)
			}
			// An audit goes on from the saved book, and any statement may come, late or again.
			s := wire.Reader(p.saved())
			p.book = Book{}
			p.book.Stream(s)
			err := p.book.Accept(peer, rapid.SampledFrom(late).Draw(t, "statement"))
			if s.Err() != nil || err != nil && !errors.Is(err, ErrStale) || p.book.Owes(peer) && p.settle() != nil || p.book.Owes(peer) {
				t.Fatalf("the book does not settle: %v, %v", s.Err(), err)
			}
		}
	})
}

func TestOneForgedInputIsNeverSignedFor(t *testing.T) {
	for name, forged := range map[string]input{"record": {5, 55, []byte{5, 0xab}}, "seen": {5, 54, recordOf(5)}, "number": {5, 54, recordOf(4)}} {
		p := newPair(400)
		want(t, name, errors.Join(p.use(1, 4), p.book.Use(peer, forged.number, forged.seen, forged.packed), p.use(6, Credit)), nil)
		want(t, "the statement after a forged "+name, p.settle(), ErrForged)

		// Nor does a statement for the later inputs help.
		other := newPair(400)
		want(t, name, other.use(6, Credit), nil)
		statement, _ := other.signer.Sign(nil, other.book.Request(nil, peer))
		want(t, "a statement that leaves it out", p.book.Accept(peer, statement), ErrStale)
		want(t, "one more input", p.use(Credit+1, Credit+1), ErrCredit)
	}
}

func TestAStatementHoldsOnlyForItsOwnPlace(t *testing.T) {
	for _, signer := range []*Signer{NewSigner(key, 1002, 2, peer), NewSigner(key, 1001, 1, peer), NewSigner(key, 1001, 2, 9)} {
		p := newPair(0)
		p.signer = signer
		p.send(5)
		want(t, "some inputs", p.use(1, 5), nil)
		want(t, "a statement headed "+hex.EncodeToString(signer.heading), p.settle(), ErrForged)
	}
}

func TestWhoseInputsMayBeUsed(t *testing.T) {
	p := newPair(9)
	want(t, "a true input", p.use(5, 5), nil)
	want(t, "the same again", p.use(5, 5), ErrOrder)
	want(t, "a stranger's", p.book.Use(9, 1, 1, nil), ErrAbsent)

	p.roster.Seats = append(p.roster.Seats, wire.Seat{Player: 9}, wire.Seat{Player: 10, Station: 302})
	p.book.Seat(&p.roster)
	want(t, "that of a player who has only been away", p.book.Use(9, 1, 1, nil), ErrAbsent)
	for number := range uint32(2 * Credit) {
		want(t, "the host's own, and a keyless station's", errors.Join(p.book.Use(host, number, 0, nil), p.book.Use(10, number, 0, nil)), nil)
	}
}

func TestOnlyThePlayerCanRenewTheCredit(t *testing.T) {
	p := newPair(Credit)
	want(t, "the credit", p.use(1, Credit), nil)
	seat := p.roster.Seats[0]
	for _, p.roster.Seats[0] = range []wire.Seat{{Player: peer}, seat} {
		p.book.Seat(&p.roster)
		want(t, "an input across a dropped link", p.use(Credit+1, Credit+1), ErrCredit)
	}

	p.send(History)
	want(t, "a late request", p.settle(), ErrForgotten)
	since := p.signer.Renew()
	want(t, "the same again", p.settle(), errNeverSent)
	p.roster.Seats[0].Since = since
	p.book.Seat(&p.roster)
	p.send(5)
	want(t, "an input from before", p.use(since-1, since-1), ErrOrder)
	want(t, "the new tab", errors.Join(p.use(since, since+4), p.settle()), nil)
}

func sample(f *testing.F) (p *pair, request, statement []byte) {
	p = newPair(20)
	if err := errors.Join(p.use(2, 6), p.use(9, 12)); err != nil {
		f.Fatal(err)
	}
	request = p.book.Request(nil, peer)
	statement, _ = p.signer.Sign(nil, request)
	return p, request, statement
}

// FuzzPackets gives the same bytes to each of the three decoders.
func FuzzPackets(f *testing.F) {
	p, request, genuine := sample(f)
	saved := p.saved()
	for _, seed := range [][]byte{request, genuine, saved, {1, 1, 0xff, 1}} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var m statement
		if answer, err := p.signer.Sign(nil, data); err == nil && (m.unmarshal(answer) != nil || m.first < 1 || m.first > m.last || m.last > 20) {
			t.Errorf("it signed for inputs %d to %d", m.first, m.last)
		}

		var q pair
		q.book.Stream(wire.Reader(saved))
		if err := q.book.Accept(peer, data); err != nil && !bytes.Equal(q.saved(), saved) {
			t.Errorf("a refusal (%v) changed the book", err)
		} else if err == nil && !bytes.HasSuffix(data, genuine[2:]) {
			t.Error("it accepted what was never signed")
		}

		s := wire.Reader(slices.Clone(data))
		if q.book.Stream(s); s.Err() != nil {
			return
		}
		first := q.saved()
		q.book.Stream(wire.Reader(first))
		if !bytes.Equal(q.saved(), first) || len(q.book.Request(nil, peer)) > wire.MaxRelayed-wire.PeerHeader {
			t.Error("the book does not survive a round trip, or its request is too long")
		}
		_, _ = q.book.Accept(peer, genuine), q.use(30, 31)
	})
}
