// Package activity is the durable actor that runs a script over its sensors.
//
// A run is a deterministic function of its game's files, a seed and its inputs.
// The actor gathers inputs, wakes the run at most ten times a second, and
// journals each wake before any result of it leaves. Recovery is replay.
//
// It is a core, and knows the other actors only through package mail.
package activity

import (
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/script"
	"github.com/orrery/orrery/internal/wire"
)

const (
	// WakeEvery is the least time between two wakes of a script.
	WakeEvery = 100 * time.Millisecond

	// maxPending is how many inputs may wait for a wake. Their senders repeat any that are dropped.
	maxPending = 64

	repeatAfter = time.Second
)

// Kind returns the kind of the activity actors.
func Kind(games *catalog.Catalog) actor.Kind {
	return actor.Kind{Name: mail.ActivityKind, Durable: true, New: func(string) actor.Actor { return &activity{games: games} }}
}

type activity struct {
	games *catalog.Catalog
	history

	// mission is the fireteam's latest word. Its Serial is zero until it has spoken.
	mission mail.Mission
	told    mail.Progress

	pending []input
	woken   time.Time
}

func (a *activity) Start(t *actor.Turn, journal [][]byte) error {
	if err := a.replay(a.games, journal, nil); err != nil || a.run == nil {
		return err
	}
	if a.diverged {
		t.Append(encode(&faultRecord{a.run.reason}))
		t.Send(mail.Logger, mail.Log{Activity: t.Self.Key, Line: a.run.reason, Fault: true})
	}
	a.woken = time.UnixMilli(a.begin.Started).Add(a.run.now)
	if a.woken.After(t.Now) {
		a.woken = t.Now // this node's clock is behind the last one's
	}
	// Whatever was committed last may not have been sent, so say it all again.
	for _, stage := range a.run.stages {
		stage.owesAll = true
	}
	t.Send(mail.Fireteam(a.begin.Fireteam), mail.Progress{Outcome: a.outcome(), Error: a.run.reason})
	a.settle(t)
	return nil
}

func (a *activity) Receive(t *actor.Turn, from actor.ID, message any) {
	if m, ok := message.(mail.Mission); ok {
		a.receiveMission(t, from, m)
	}
	if a.run == nil {
		t.Stop()
		return
	}
	switch m := message.(type) {
	case mail.Hosting:
		a.receiveHosting(m)
	case *wire.Report:
		a.receiveReport(m)
	case mail.Granted:
		if paid := (paidRecord{mail.PlayerOf(from.Key), m.Number}); a.outbox.paid(paid) {
			t.Append(encode(&paid))
		}
	}
	a.settle(t)
}

func (a *activity) Wake(t *actor.Turn) { a.settle(t) }

func (a *activity) receiveMission(t *actor.Turn, fireteam actor.ID, m mail.Mission) {
	if a.run == nil && !m.Over && !a.ended {
		a.open(t, fireteam.Key, m)
	}
	if a.run == nil {
		t.Send(fireteam, mail.Progress{Serial: m.Serial})
		return
	}
	if m.Serial < a.mission.Serial {
		return
	}
	for _, member := range m.Members {
		if !slices.Contains(a.mission.Members, member) && a.run.woken {
			t.Send(member.Session, a.run.briefing.message(m.Run, a.age(t)))
		}
	}
	a.mission, a.told = m, mail.Progress{}
	if !m.Over {
		a.pending = slices.DeleteFunc(a.pending, func(in input) bool { return in.kind == rosterInput })
		if roster := rosterOf(m); !a.run.has(roster) {
			a.pending = slices.Insert(a.pending, 0, roster)
		}
	}
}

// open begins the journal. If the mission's files cannot be loaded, the panic
// ends this activation alone, and the fireteam asks again.
func (a *activity) open(t *actor.Turn, fireteam string, m mail.Mission) {
	begin := beginRecord{
		Format: journalFormat, Runtime: script.Version, Content: m.Content, Activity: m.Activity,
		Fireteam: fireteam, Seed: t.Rand.Uint64(), Started: t.Now.UnixMilli(),
	}
	if err := a.start(a.games, begin); err != nil {
		panic(err)
	}
	t.Append(encode(&begin))
	t.Pin()
}

func (a *activity) receiveHosting(m mail.Hosting) {
	if !slices.Contains(a.mission.Instances, wire.Location{Bubble: m.Bubble, Instance: m.Instance}) {
		return
	}
	if stage := a.run.stageIn(m.Instance); stage != nil && stage.reign == m.Reign {
		stage.owesAll = stage.owesAll || m.Held != stage.serial
		return
	}
	a.queue(input{kind: hostInput, instance: m.Instance, reign: m.Reign, host: m.Host})
}

func (a *activity) receiveReport(m *wire.Report) {
	if m.Instance == 0 {
		return // it would pass for a journalled input, which is not checked
	}
	if stage := a.run.stageIn(m.Instance); stage != nil && stage.reign == m.Reign && m.Sequence <= stage.sequence {
		stage.owesAck = true
		return
	}
	a.queue(input{kind: reportInput, instance: m.Instance, reign: m.Reign, sequence: m.Sequence, senses: m.Senses})
}

// queue adds an input, in place of any that it makes out of date.
func (a *activity) queue(in input) {
	if stage := a.run.stageIn(in.instance); stage != nil && in.reign < stage.reign {
		return
	}
	i := slices.IndexFunc(a.pending, func(old input) bool {
		return old.kind == in.kind && old.instance == in.instance && old.reign == in.reign
	})
	switch {
	case i < 0 && len(a.pending) < maxPending:
		a.pending = append(a.pending, in)
	case i >= 0 && in.sequence > a.pending[i].sequence:
		a.pending[i] = in
	}
}

func (a *activity) age(t *actor.Turn) time.Duration {
	return max(time.Duration(t.Now.UnixMilli()-a.begin.Started)*time.Millisecond, a.run.now)
}

// settle ends each turn: it wakes the script if that is due, sends what is
// owed, and sets the alarm.
func (a *activity) settle(t *actor.Turn) {
	if at, wanted := a.nextWake(); wanted && !t.Now.Before(at) {
		a.wake(t)
	}
	for _, stage := range a.run.stages {
		if auth := stage.takeAuth(t); auth != nil && !a.run.untrusted {
			t.Send(mail.Instance(stage.instance), auth)
		}
	}
	a.outbox.send(t)

	progress := mail.Progress{Serial: a.mission.Serial, Outcome: a.outcome(), Error: a.run.reason}
	switch {
	case a.mission.Over && !a.outbox.empty():
		return
	case a.mission.Over:
		a.close(t)
	default:
		if at, wanted := a.nextWake(); wanted {
			t.WakeAt(at)
		}
	}
	if progress != a.told && progress.Serial != 0 {
		a.told = progress
		t.Send(mail.Fireteam(a.begin.Fireteam), progress)
	}
}

// outcome is the run's, once every reward is in its player's inventory.
func (a *activity) outcome() wire.Outcome {
	if !a.outbox.empty() {
		return wire.Running
	}
	return a.run.outcome
}

func (a *activity) nextWake() (at time.Time, wanted bool) {
	earliest := a.woken.Add(WakeEvery)
	if a.mission.Over {
		return at, false
	}
	if len(a.pending) > 0 {
		return earliest, true
	}
	timer, wanted := a.run.next()
	// The run's clock counts whole milliseconds, so round up or it would wake too early.
	at = time.UnixMilli(a.begin.Started + int64((timer+time.Millisecond-1)/time.Millisecond))
	if at.Before(earliest) {
		at = earliest
	}
	return at, wanted
}

func (a *activity) wake(t *actor.Turn) {
	r := a.run
	wasRunning, at := r.outcome == wire.Running, a.age(t)
	record := wakeRecord{Elapsed: wire.MillisOf(at - r.now)}
	record.Inputs = r.wake(at, a.pending)
	record.Grants, record.Outcome, record.Hash = r.out.grants, r.outcome, r.hash()
	t.Append(encode(&record))
	a.outbox.add(r.out.grants)
	clear(a.pending)
	a.pending, a.woken = a.pending[:0], t.Now

	for _, line := range r.out.log {
		t.Send(mail.Logger, mail.Log{Activity: t.Self.Key, Line: line})
	}
	if wasRunning && r.outcome == wire.Faulted {
		t.Send(mail.Logger, mail.Log{Activity: t.Self.Key, Line: r.reason, Fault: true})
	}
	if r.out.briefed {
		briefing := r.briefing.message(a.mission.Run, at)
		for _, member := range a.mission.Members {
			t.Send(member.Session, briefing)
		}
	}
}

// close ends the activity for good. Its journal stays.
func (a *activity) close(t *actor.Turn) {
	t.Append(encode(&endRecord{}))
	for _, player := range a.outbox.recipients() {
		t.Send(mail.Player(player), mail.Settled{})
	}
	a.run.close()
	t.Stop()
}
