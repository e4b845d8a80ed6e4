package activity

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// A report is accepted whole and unchanged, or not at all, and only one that is
// accepted is acknowledged. So a refusal loses nothing: the host repeats itself,
// and is judged afresh.
//
// One that is too soon for a declared bound waits until it is not. That is never
// held against the host, since the bound may be too tight, and lying early earns
// no more than lying on time. An impossible one is refused, and a host that
// persists loses its reign, which puts the world back to the committed state.
// That is no accusation either: a game's mistake looks the same.
//
// Only live reports are judged. The journal has what came of them.
const (
	// MaxStrikes is how many impossible reports end a reign.
	MaxStrikes = 5

	// refuseEvery is the least time between two refusals that are noted, and so between two strikes.
	refuseEvery = time.Second

	// forgiveAfter is how long a reign must go without a strike to be rid of them all.
	forgiveAfter = time.Minute

	// keepDeparted is how long a host may still see a player who has left, or is lingering.
	keepDeparted = 15 * time.Second

	// MaxDeparted is how many of those a stage remembers, while its host has nothing to report.
	MaxDeparted = 256
)

// scrutiny is what a stage remembers in order to judge its host's reports.
type scrutiny struct {
	Departed departures    `json:",omitempty"`
	Strikes  int           `json:",omitempty"`
	Struck   time.Duration `json:",omitempty"`

	// waiting holds a report that is too soon, and then the newest since. The
	// first keeps its turn, or a field that always outruns its rate would starve
	// the rest. delayed is when that was last noted.
	waiting []input
	delayed time.Duration
}

// departures holds when each player left. They are forgotten only once the host
// has been heard from much later, so a report may be as late as it likes.
type departures map[schema.Player]time.Duration

// refusal is what the journal keeps of a report that was not accepted.
type refusal struct {
	sensor uint16
	early  bool
	reason string
}

func (f *refusal) stream(s *wire.Stream) {
	wire.Uint(s, &f.sensor)
	s.Bool(&f.early)
	s.String(&f.reason, wire.MaxError)
}

// judgement is how far a report has been judged.
type judgement uint8

const (
	judged   judgement = iota // it is from a journal
	unjudged                  // it has just come
	waited                    // it was too soon, or behind one that was
)

// judge reports whether a live report is to be accepted now. If it is not, it
// may turn into a refusal, to be journalled in its place.
func (r *run) judge(stage *stage, in *input) bool {
	var named [wire.MaxSensors + 1]bool
	for _, sense := range in.senses {
		if why := r.impossibility(stage, sense); why != "" {
			return r.strike(stage, in, sense.Number, why)
		}
		if named[sense.Number] { // which could otherwise fill the journal
			return r.strike(stage, in, sense.Number, fmt.Sprintf("%s: it is reported twice", stage.sensor(sense.Number)))
		}
		named[sense.Number] = true
	}
	at, slowest := r.due(stage, in.senses)
	switch wait := at - r.now; {
	case wait > MaxWait:
		return r.strike(stage, in, slowest.number, fmt.Sprintf("%s: it changes far faster than its rate", slowest))
	case len(stage.waiting) > 0:
		if in.sequence > stage.waiting[len(stage.waiting)-1].sequence {
			stage.waiting = append(stage.waiting[:1], *in)
		}
		return false
	case wait > 0:
		stage.waiting = []input{*in}
		if stage.delayed != 0 && r.now-stage.delayed < refuseEvery {
			return false
		}
		stage.delayed = r.now
		return in.refuse(refusal{slowest.number, true, fmt.Sprintf("%s: it changes %.1f s sooner than its bound allows", slowest, wait.Seconds())})
	}
	if in.judgement == unjudged {
		maps.DeleteFunc(stage.Departed, func(_ schema.Player, left time.Duration) bool { return r.now-left >= keepDeparted })
	}
	return true
}

func (r *run) strike(stage *stage, in *input, sensor uint16, why string) bool {
	return (stage.Strikes == 0 || r.now-stage.Struck >= refuseEvery) && in.refuse(refusal{sensor: sensor, reason: why})
}

func (in *input) refuse(f refusal) bool {
	f.reason = wire.Clip(f.reason, wire.MaxError)
	in.kind, in.senses, in.refusal = refusalInput, nil, &f
	return true
}

func (r *run) acceptRefusal(stage *stage, f *refusal) {
	if f.early {
		return
	}
	if r.now-stage.Struck >= forgiveAfter {
		stage.Strikes = 0
	}
	stage.Strikes, stage.Struck = stage.Strikes+1, r.now
}

// reprieve begins a reign, which owes nothing for the last.
func (s *scrutiny) reprieve() { *s = scrutiny{Departed: s.Departed} }

// nextDue returns the age at which the first of the reports that wait can be accepted.
func (r *run) nextDue() (first time.Duration, waits bool) {
	for _, stage := range r.stages {
		if len(stage.waiting) == 0 {
			continue
		}
		if at, _ := r.due(stage, stage.waiting[0].senses); !waits || at < first {
			first, waits = at, true
		}
	}
	return first, waits
}

// release puts the reports that have waited long enough before a wake's other inputs.
func (r *run) release(now time.Duration, inputs []input) []input {
	for _, stage := range r.stages {
		if len(stage.waiting) == 0 {
			continue
		}
		if at, _ := r.due(stage, stage.waiting[0].senses); at <= now {
			for i := range stage.waiting {
				stage.waiting[i].judgement = waited
			}
			inputs, stage.waiting = slices.Insert(inputs, 0, stage.waiting...), nil
		}
	}
	return inputs
}

// tellRefusal tells the log, and the instance too once the host has had its chances.
func (a *activity) tellRefusal(t *actor.Turn, in *input) {
	stage := a.run.stages[in.stage]
	m := mail.Refusal{Bubble: stage.bubble.Name, Reign: in.reign, Early: in.refusal.early, Reason: in.refusal.reason}
	t.Send(mail.Logger, m)
	if !m.Early && stage.Strikes >= MaxStrikes {
		t.Send(mail.Instance(in.instance), m)
	}
}
