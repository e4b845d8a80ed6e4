package audit

import (
	"bytes"
	"slices"

	"github.com/orrery/orrery/internal/hosting"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/sensor"
)

// reports are those that the node was sent in a window. Each must be one that
// the replay gives too. The replay may give more, which were lost on the way.
type reports struct {
	all      []claim
	numbered map[number][]*claim
}

// A number does not name one report: a repeat has the same, and may say less.
type number struct {
	team     sensor.Team
	sequence uint32
}

type claim struct {
	*wire.Report
	borneOut bool

	// doubt is how it differed when the log first said that it was sent.
	doubt *Verdict
}

func reportsOf(e *Evidence) reports {
	r := reports{numbered: map[number][]*claim{}}
	for i := range e.Reports {
		if m := &e.Reports[i]; m.Instance == e.Seal.Instance && m.Reign == e.Seal.Reign && m.Window == e.Seal.Window {
			r.all = append(r.all, claim{Report: m})
		}
	}
	for i := range r.all {
		c := &r.all[i]
		r.numbered[number{c.Team, c.Sequence}] = append(r.numbered[number{c.Team, c.Sequence}], c)
	}
	return r
}

func sameSense(a, b wire.Sense) bool {
	return a.Number == b.Number && a.Generation == b.Generation && bytes.Equal(a.State, b.State)
}

// read repeats a reading of the sensors, and compares the report that it gave.
func (r *replay) read(e *hosting.Entry) {
	given := r.course.Reread(e)
	for _, c := range r.reports.numbered[number{e.Team, e.Sequence}] {
		switch {
		case c.borneOut:
		case given != nil && given.Sequence == c.Sequence && slices.EqualFunc(given.Senses, c.Senses, sameSense):
			c.borneOut = true
		case c.doubt == nil:
			v := r.judge(Failed, Report, "report %d is not the one that the simulation gives", c.Sequence)
			explainReport(&v, c.Report, r.course.Sensors(), r.bubble.Level)
			c.doubt = &v
		}
	}
}

func (r *replay) judgeReports() {
	for _, c := range r.reports.all {
		switch {
		case c.borneOut:
		case c.doubt != nil:
			r.rule(*c.doubt)
		default:
			v := r.judge(Failed, Report, "report %d is not in the log", c.Sequence)
			explainReport(&v, c.Report, r.course.Sensors(), r.bubble.Level)
			r.rule(v)
		}
	}
}
