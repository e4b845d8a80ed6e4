package auditor

import (
	"slices"
	"time"

	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/schema"
)

// There are many ways to stay unproven, and a bad link or a large game can
// explain most of them. So any of them, repeated, costs a host its reign, and
// only those that nothing innocent explains are strikes. Both are counted at
// most once in each Patience, so that one mishap counts once.
const (
	// MaxStrikes is how many times in a row a host may withhold what it owes before it is accused.
	MaxStrikes = 3

	// MaxLapses is how many times a host may be unproven before it gives way to any player who has not been.
	MaxLapses = 5
)

// conduct is what is held against a host, in whichever of its reigns.
type conduct struct {
	Host    schema.Player `json:"host"`
	Strikes tally         `json:"strikes,omitzero"` // since it last answered
	Lapses  tally         `json:"lapses,omitzero"`
}

type tally struct {
	Count int       `json:"count"`
	Last  time.Time `json:"last"`
}

// add reports whether it has counted.
func (t *tally) add(when time.Time) bool {
	if when.Before(t.Last.Add(Patience)) {
		return false
	}
	t.Count, t.Last = t.Count+1, when
	return true
}

// conductOf returns nil for a host with nothing against it.
func (a *auditor) conductOf(host schema.Player) *conduct {
	if i := slices.IndexFunc(a.Conduct, func(c *conduct) bool { return c.Host == host }); i >= 0 {
		return a.Conduct[i]
	}
	return nil
}

func (a *auditor) against(host schema.Player) *conduct {
	c := a.conductOf(host)
	if c == nil {
		c = &conduct{Host: host}
		a.Conduct = mail.Remember(a.Conduct, c)
	}
	return c
}

func (a *auditor) strike(now time.Time, r *reign) {
	if r.Late {
		return // what it has said since the challenge may be older than that, and its answer on the way
	}
	strikes := &a.against(r.Host).Strikes
	if !strikes.add(now) {
		return
	}
	if a.unsaved = true; strikes.Count >= MaxStrikes {
		a.convict(mail.Accusation{Player: r.Host, Reign: r.Number, Silent: true})
	}
}

// struck reports whether a host has yet to answer since a strike. Every window of such a host is wanted.
func (a *auditor) struck(host schema.Player) bool {
	c := a.conductOf(host)
	return c != nil && c.Strikes.Count > 0
}

func (a *auditor) forgive(host schema.Player) {
	if a.struck(host) {
		a.conductOf(host).Strikes, a.unsaved = tally{}, true
	}
}

// doubt notes that what a player hosted at a time is unproven. It is stored
// with the next change, and so before any watcher is answered.
func (a *auditor) doubt(host schema.Player, when time.Time) {
	if slices.Contains(a.Cheats, host) {
		return
	}
	doubt := mail.Doubt{Host: host, At: when.UnixMilli()}
	if i := slices.IndexFunc(a.Doubts, func(d mail.Doubt) bool { return d.Host == host }); i >= 0 {
		a.Doubts[i].At = max(a.Doubts[i].At, doubt.At)
	} else {
		a.Doubts = mail.Remember(a.Doubts, doubt)
	}
	lapsed := a.against(host).Lapses.add(when)
	a.unsaved = a.unsaved || lapsed || a.watching()
}

// unreliable returns the hosts who have lapsed too often.
func (a *auditor) unreliable() (hosts []schema.Player) {
	for _, c := range a.Conduct {
		if c.Lapses.Count >= MaxLapses {
			hosts = append(hosts, c.Host)
		}
	}
	return hosts
}
