package auditor

import (
	"cmp"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
)

const (
	// Patience is how long a host has to begin an answer, or to go on with one.
	Patience = 12 * time.Second

	// MaxInHand is how many of a reign's windows may be in memory, on their way to a verdict.
	MaxInHand = 3

	// overdue is how long a window with reports may stay open before its seal is asked for.
	overdue = 10 * time.Second

	// ignoredAfter is how many times a challenge must go down a link for that link to be known to carry it.
	ignoredAfter = 3

	// surelyKept is how many of its latest windows every honest host still has.
	surelyKept = 2
)

// errand is a challenge that is being repeated.
type errand struct {
	window      uint32
	since, next time.Time

	// It has gone so many times down a link that has carried no answer meanwhile. It is ignored
	// if the station has then said something else, and the next repeat finds that still so.
	link           mail.Link
	answers        uint32
	times          int
	spoke, ignored bool
}

func (r *reign) errand(seals bool) *errand {
	if seals {
		return &r.sealing
	}
	return &r.fetching
}

func (e *errand) delivered(m mail.Challenged) {
	// A station that is sending some other window is not ignoring this one.
	if m.Link != e.link || m.Answers != e.answers {
		e.link, e.answers, e.times, e.spoke, e.ignored = m.Link, m.Answers, 0, false, false
	}
	if m.Challenge.Window == e.window {
		e.times, e.ignored = e.times+1, e.spoke
	}
}

func (e *errand) heard(link mail.Link) {
	e.spoke = link == e.link && e.times >= ignoredAfter
	e.ignored = e.ignored && e.spoke
}

// challenge repeats a challenge, and reports whether there is still hope of an answer.
func (a *auditor) challenge(t *actor.Turn, r *reign, m wire.Challenge) bool {
	e := r.errand(m.Seals)
	if e.window != m.Window {
		*e = errand{window: m.Window, since: t.Now}
		if !m.Seals {
			a.counts.Challenged++
		}
	}
	if due(t, e.since.Add(Patience)) {
		a.counts.Unanswered++
		return false
	}
	if due(t, e.next) {
		e.next = t.Now.Add(repeatAfter)
		m.Instance, m.Reign = a.instance, r.Number
		t.Send(mail.Player(r.Host), &m)
		t.WakeAt(e.next)
	}
	return true
}

// askForSeals challenges a host for its next seal, if that is missing or someone is waiting for it.
func (a *auditor) askForSeals(t *actor.Turn, r *reign) {
	if r.Next == 0 {
		return
	}
	if !r.live() && due(t, later(r.Ended, a.started).Add(Patience)) {
		a.despair(t.Now, r, false)
		return
	}
	open := a.window(t.Now, r, r.Next)
	// To ask is to close the open window, so that is not done again at once.
	var at time.Time
	switch {
	case r.gap:
	case !r.live():
		at = later(r.Ended, open.Opened).Add(repeatAfter / 2) // its last seal should come unasked
	case a.hurries(t.Now, r):
		at = open.Opened.Add(sealEvery)
	case r.reported():
		at = open.Opened.Add(overdue)
	default:
		return
	}
	if due(t, at) && !a.challenge(t, r, wire.Challenge{Window: r.Next, Seals: true}) {
		a.despair(t.Now, r, r.sealing.ignored && !r.gap)
	}
}

// despair gives up on the seals that a host owes. One that still reigns may go on from any later window.
func (a *auditor) despair(now time.Time, r *reign, withheld bool) {
	withheld = withheld && r.reported()
	a.drop(now, r, func(w *window) bool { return w.Seal == nil })
	r.sealing, r.gap, r.Skipping, a.unsaved = errand{}, false, true, true
	if !r.live() {
		r.Next = 0
	}
	if withheld {
		a.strike(now, r)
	}
}

// examine takes the wanted windows from their host, oldest first, and then to a worker.
func (a *auditor) examine(t *actor.Turn, r *reign) {
	for _, w := range r.Windows {
		if w.inHand() {
			a.submit(t, r, w)
		}
	}
	w := r.toFetch()
	if w == nil || a.challenge(t, r, wire.Challenge{Window: w.Number, Offset: uint32(len(w.data))}) {
		return
	}
	// A window that is ignored is asked for again, or a host would show all but the one with the lie.
	// Those behind it would fare no better, and a reward may be waiting.
	w.Overdue, r.fetching = r.fetching.ignored, errand{}
	a.drop(t.Now, r, func(w *window) bool { return w.Seal != nil && w.Wanted && !w.inHand() && !w.Overdue })
	if w.Overdue {
		a.doubt(r.Host, r.end(t.Now, w))
		a.strike(t.Now, r)
		t.WakeAt(t.Now)
	}
}

func (w *window) inHand() bool {
	return w.Wanted && w.Seal != nil && (w.evidence != nil || len(w.data) == int(w.Seal.Size))
}

// toFetch returns the window to challenge for, if any. That does not wait for
// the verdict on the one before, since the host may be about to leave.
func (r *reign) toFetch() *window {
	inHand := 0
	for _, w := range r.Windows {
		if w.inHand() {
			inHand++
		} else if w.Wanted && w.Seal != nil && inHand < MaxInHand {
			return w
		}
	}
	return nil
}

func (a *auditor) receiveAnswer(now time.Time, r *reign, link mail.Link, m *wire.Answer) {
	w := r.toFetch()
	switch {
	case m.Size == 0 && m.Window == r.Next && m.Window == r.sealing.window:
		a.despair(now, r, r.live() && link.Station == r.Station)
	case w == nil || w.Number != m.Window:
	case m.Size != w.Seal.Size:
		// A seal that comes again after an outage may be of a window that is long gone.
		recent := r.live() && !r.Began.Before(a.started) && r.Next-w.Number <= surelyKept && now.Sub(w.Opened) < overdue
		a.counts.Unanswered++
		if a.drop(now, r, func(dropped *window) bool { return dropped == w }); recent && link.Station == r.Station {
			a.strike(now, r)
		}
	case int(m.Offset) == len(w.data) && len(m.Data) > 0 && len(w.data)+len(m.Data) <= int(m.Size):
		w.data = append(w.data, m.Data...)
		r.fetching = errand{window: w.Number, since: now, next: now.Add(repeatAfter)}
		a.forgive(r.Host)
	}
}

// time bounds how long a seal took to come. A host's ticks keep pace with the clock, and its first seal was made after its election.
func (r *reign) time(now time.Time, m *wire.Seal) {
	r.FirstTick = cmp.Or(r.FirstTick, m.Tick)
	r.Late = now.Sub(r.Began)-time.Duration(m.Tick-r.FirstTick)*client.TickTime > Patience
}
