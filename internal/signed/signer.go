package signed

import (
	"crypto/ed25519"
	"errors"
	"fmt"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// ErrForgotten says that a request is for inputs that are too old to check. The
// host can use no more until the player begins a new tab: see [Signer.Renew].
var ErrForgotten = errors.New("the inputs are no longer remembered")

var errNeverSent = errors.New("it names no inputs, too many, or one that was never sent")

// Signer remembers what a player has sent to one reign's host, and signs for that alone.
type Signer struct {
	key     ed25519.PrivateKey
	heading []byte

	// It answers for the numbers from first up to end, and remembers the last of them.
	first, end uint32
	history    [History]struct {
		number uint32
		bytes  []byte
	}

	scratch []byte
}

// NewSigner returns the signer of a player in a reign.
func NewSigner(key ed25519.PrivateKey, instance wire.Instance, reign wire.Reign, player schema.Player) *Signer {
	return &Signer{key: key, heading: appendHeading(nil, instance, reign, player)}
}

// Note remembers an input, whose record is packed. Numbers rise, from 1 or more.
func (s *Signer) Note(number, seen uint32, packed []byte) {
	if s.end == 0 {
		s.first = number
	}
	kept := &s.history[number%History]
	kept.number, kept.bytes, s.end = number, input{number, seen, packed}.append(kept.bytes[:0]), number+1
}

// Newest returns the number of the last input noted, or zero.
func (s *Signer) Newest() uint32 { return max(s.end, 1) - 1 }

// Renew disowns the inputs so far, and returns the first number of a new tab.
// So a host that asks too late gains one credit for each [History] inputs, at most.
func (s *Signer) Renew() (since uint32) {
	s.first = s.end
	return s.first
}

// Sign appends the statement that answers a host's request.
func (s *Signer) Sign(dst, request []byte) ([]byte, error) {
	m, err := s.recall(request)
	if err != nil {
		return dst, fmt.Errorf("a request for a statement: %w", err)
	}
	copy(m.signature[:], ed25519.Sign(s.key, s.scratch))
	w := wire.Writer(dst)
	m.stream(w)
	return w.Data(), nil
}

// recall puts what is to be signed in scratch.
func (s *Signer) recall(request []byte) (m statement, err error) {
	var runs []run
	r := wire.Reader(request)
	if streamRuns(r, &runs); r.Err() != nil {
		return m, r.Err()
	}
	s.scratch = append(s.scratch[:0], s.heading...)
	number, count := uint64(0), 0
	for _, run := range runs {
		number += uint64(run.skip)
		for range run.count {
			kept := &s.history[number%History]
			switch count++; {
			case count > Credit || number < uint64(s.first) || number >= uint64(s.end):
				return m, errNeverSent
			case uint64(kept.number) != number:
				return m, ErrForgotten
			case count == 1:
				m.first = kept.number
			}
			s.scratch, m.last = append(s.scratch, kept.bytes...), kept.number
			number++
		}
	}
	if count == 0 {
		return m, errNeverSent
	}
	return m, nil
}
