package activity

import (
	"errors"
	"fmt"
	"math"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/formats"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/level"
)

// journalFormat is the version of the records in this file.
const journalFormat = formats.Journal

// record is one entry of a journal. Its first byte is its tag.
type record interface {
	tag() byte
	stream(s *wire.Stream)
}

const (
	beginTag byte = iota + 1
	wakeTag
	faultTag
	endTag
)

func encode(r record) []byte {
	s := wire.Writer(append(make([]byte, 0, 32), r.tag()))
	r.stream(s)
	return s.Data()
}

// decode reads data, whose tag must be r's, into r.
func decode(data []byte, r record) error {
	if len(data) == 0 || data[0] != r.tag() {
		return errors.New("it is not of a kind that belongs here")
	}
	s := wire.Reader(data[1:])
	r.stream(s)
	return s.Err()
}

// beginRecord is the first in a journal: all that a run depends on but its inputs.
type beginRecord struct {
	Format, Runtime uint32
	Content         string

	// A mission has an Activity, and a public bubble's own activity a Bubble.
	Activity, Bubble string
	Owner            actor.ID

	Seed    uint64
	Started int64 // Unix milliseconds

	// Checkpoint is what main is given. Carried is JSON, of a [carry], if the
	// script has started afresh and this journal replaces an earlier one.
	Checkpoint mail.Checkpoint
	Carried    []byte

	// Settings is the title file of that name, as it then stood.
	Settings []byte
}

func (*beginRecord) tag() byte { return beginTag }

func (r *beginRecord) stream(s *wire.Stream) {
	wire.Uint(s, &r.Format)
	if r.Format != journalFormat {
		s.Fail(fmt.Errorf("its format is %d, and this Orrery reads format %d", r.Format, journalFormat))
	}
	wire.Uint(s, &r.Runtime)
	s.String(&r.Content, wire.MaxName)
	s.String(&r.Activity, wire.MaxName)
	s.String(&r.Bubble, wire.MaxName)
	streamAddress(s, &r.Owner)
	wire.Uint(s, &r.Seed)
	wire.Int(s, &r.Started)
	streamCheckpoint(s, &r.Checkpoint)
	s.Bytes(&r.Carried, math.MaxInt32)
	s.Rest(&r.Settings)
}

func streamAddress(s *wire.Stream, id *actor.ID) {
	s.String(&id.Kind, wire.MaxName)
	s.String(&id.Key, wire.MaxName)
}

func streamCheckpoint(s *wire.Stream, c *mail.Checkpoint) {
	s.String(&c.State, MaxValue)
	s.String(&c.Bubble, wire.MaxName)
	s.String(&c.Place, level.MaxName)
}

// wakeRecord is one wake. Its effects and outcome are stored although replay
// would give them again, so that they hold even if the replay goes wrong.
type wakeRecord struct {
	Elapsed wire.Millis // since the last wake
	Inputs  []input
	Effects []effect
	Outcome wire.Outcome
	Hash    uint32 // of everything that the wake put out
}

func (*wakeRecord) tag() byte { return wakeTag }

func (r *wakeRecord) stream(s *wire.Stream) {
	wire.Uint(s, &r.Elapsed)
	wire.List(s, &r.Inputs, 2*maxPending, (*input).stream)
	wire.List(s, &r.Effects, 2*MaxEffects, (*effect).stream)
	wire.Uint(s, &r.Outcome)
	wire.Uint(s, &r.Hash)
}

// effect is something that a run does outside itself, and to whom.
type effect struct {
	To actor.ID
	mail.Effect
}

func (e *effect) stream(s *wire.Stream) {
	streamAddress(s, &e.To)
	streamEffect(&e.Effect, s)
}

func streamEffect(e *mail.Effect, s *wire.Stream) {
	wire.Uint(s, &e.Number)
	wire.Uint(s, &e.Kind)
	wire.Uint(s, &e.Character)
	s.String(&e.Name, wire.MaxName)
	switch e.Kind {
	case mail.Save:
		streamCheckpoint(s, &e.Checkpoint)
	case mail.Raise:
		s.String(&e.Value, MaxValue)
	case mail.Count, mail.Conclude:
		streamTally(e, s)
	case mail.Watch, mail.Prove, mail.Unwatch:
	default:
		wire.Int(s, &e.Count)
		s.String(&e.Key, wire.MaxName)
		wire.Uint(s, &e.Every)
	}
	switch e.Kind {
	case mail.Hold:
		wire.Uint(s, &e.Since)
	case mail.Trust:
		wire.Int(s, &e.Doubt)
		wire.Uint(s, &e.Allowance)
	}
}

// faultRecord says that a replay once differed from the journal, and the run ended there.
type faultRecord struct{ Reason string }

func (*faultRecord) tag() byte               { return faultTag }
func (r *faultRecord) stream(s *wire.Stream) { s.String(&r.Reason, wire.MaxError) }

// endRecord is the last in a journal: nothing is owed, and the owner has moved on.
type endRecord struct{}

func (*endRecord) tag() byte           { return endTag }
func (*endRecord) stream(*wire.Stream) {}
