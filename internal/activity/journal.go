package activity

import (
	"errors"
	"fmt"

	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// journalFormat is the version of the records in this file.
const journalFormat = 1

// record is one entry of a journal. Its first byte is its tag.
type record interface {
	tag() byte
	stream(s *wire.Stream)
}

const (
	beginTag byte = iota + 1
	wakeTag
	paidTag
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
	Format, Runtime   uint32
	Content, Activity string
	Fireteam          string
	Seed              uint64
	Started           int64 // Unix milliseconds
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
	s.String(&r.Fireteam, wire.MaxName)
	wire.Uint(s, &r.Seed)
	wire.Int(s, &r.Started)
}

// wakeRecord is one wake. Its grants and outcome are stored although replay
// would give them again, so that they hold even if the replay goes wrong.
type wakeRecord struct {
	Elapsed wire.Millis // since the last wake
	Inputs  []input
	Grants  []grant
	Outcome wire.Outcome
	Hash    uint32 // of everything that the wake put out
}

func (*wakeRecord) tag() byte { return wakeTag }

func (r *wakeRecord) stream(s *wire.Stream) {
	wire.Uint(s, &r.Elapsed)
	wire.List(s, &r.Inputs, maxPending+1, (*input).stream)
	wire.List(s, &r.Grants, MaxGrants, (*grant).stream)
	wire.Uint(s, &r.Outcome)
	wire.Uint(s, &r.Hash)
}

// grant is a reward and who it is for.
type grant struct {
	Player schema.Player
	mail.Grant
}

func (g *grant) stream(s *wire.Stream) {
	wire.Uint(s, &g.Player)
	wire.Uint(s, &g.Number)
	s.String(&g.Item, wire.MaxName)
	wire.Int(s, &g.Count)
}

// paidRecord says that a player has every grant up to Number.
type paidRecord struct {
	Player schema.Player
	Number uint32
}

func (*paidRecord) tag() byte { return paidTag }

func (r *paidRecord) stream(s *wire.Stream) {
	wire.Uint(s, &r.Player)
	wire.Uint(s, &r.Number)
}

// faultRecord says that a replay once differed from the journal, and the run ended there.
type faultRecord struct{ Reason string }

func (*faultRecord) tag() byte               { return faultTag }
func (r *faultRecord) stream(s *wire.Stream) { s.String(&r.Reason, wire.MaxError) }

// endRecord is the last in a journal: nothing is owed, and the fireteam has moved on.
type endRecord struct{}

func (*endRecord) tag() byte           { return endTag }
func (*endRecord) stream(*wire.Stream) {}
