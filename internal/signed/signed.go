// Package signed lets an audit tell a host that forges a player's inputs from a
// player who only says so.
//
// A host notes each input that it uses in a [Book], and now and then sends the
// player their numbers. The player's [Signer] answers with a statement: its
// signature over what it really sent under those numbers. The book allows only
// [Credit] inputs that no statement has confirmed. So a log that goes past the
// credit, or holds a false statement, is the host's doing, and a player who lies
// or will not sign merely stands still, until the node attests their inputs instead.
//
// It is a core, with no I/O, and imports only schema and wire. docs/protocol.md gives the bytes.
package signed

import (
	"crypto/ed25519"
	"errors"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

const (
	// Credit is how many of a player's inputs a host may have used with no statement for them.
	Credit = 150

	// History is how many of its own inputs a signer remembers.
	History = 1024
)

// purpose begins all that is signed here, so that it can pass for nothing else that the key signs.
const purpose = "orrery inputs"

// appendHeading begins what a statement signs. The inputs follow.
func appendHeading(dst []byte, instance wire.Instance, reign wire.Reign, player schema.Player) []byte {
	s := wire.Writer(append(dst, purpose...))
	wire.Uint(s, &instance)
	wire.Uint(s, &reign)
	wire.Uint(s, &player)
	return s.Data()
}

// input is one tick of a player's controls, as it is signed.
type input struct {
	number, seen uint32
	packed       []byte
}

func (in *input) stream(s *wire.Stream) {
	wire.Uint(s, &in.number)
	wire.Uint(s, &in.seen)
	s.Bytes(&in.packed, maxPacked)
}

// maxPacked is more than any input that fits a datagram.
const maxPacked = 64 << 10

func (in input) append(dst []byte) []byte {
	s := wire.Writer(dst)
	in.stream(s)
	return s.Data()
}

// A run is some inputs with consecutive numbers. A request is a list of them.
type run struct {
	skip  uint32 // how many numbers lie between the last run, or zero, and this one
	count uint8
}

func streamRuns(s *wire.Stream, runs *[]run) {
	wire.List(s, runs, Credit, func(r *run, s *wire.Stream) {
		wire.Uint(s, &r.skip)
		wire.Uint(s, &r.count)
	})
}

// statement confirms the inputs of a request, which it names by the first and the last.
type statement struct {
	first, last uint32
	signature   [ed25519.SignatureSize]byte
}

func (m *statement) stream(s *wire.Stream) {
	wire.Uint(s, &m.first)
	wire.Uint(s, &m.last)
	s.Fixed(m.signature[:])
}

// unmarshal allows nothing after the signature, since a host keeps what it accepts.
func (m *statement) unmarshal(data []byte) error {
	s := wire.Reader(data)
	if m.stream(s); len(s.Data()) > 0 {
		s.Fail(errors.New("it goes on after its signature"))
	}
	return s.Err()
}
