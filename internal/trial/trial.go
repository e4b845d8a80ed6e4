// Package trial has bots play on a rig, under faults, and reports how it went:
// one fireteam on one activity, or a crowd of them in one world. All the while
// it checks the promises that docs/trial.md lists.
package trial

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/bots"
	"github.com/orrery/orrery/internal/cheat"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/rig"
	"github.com/orrery/orrery/internal/suggest"
)

// DefaultLimit is how much virtual time an activity has before it counts as stuck.
const DefaultLimit = 2 * time.Hour

// Options describes a trial. Activity may be empty if the game has only one,
// and Players zero for a full fireteam.
type Options struct {
	Game     client.Game
	Content  *content.Game
	Activity string
	Players  int
	Seed     uint64
	Faults   Faults
	Links    Links
	Limit    time.Duration

	// Cheat, if set, is how one player is dishonest: again and again, or just once.
	Cheat     cheat.Kind
	CheatOnce bool
}

// Report is how a trial went.
type Report struct {
	bots.Report
	Restarts    int       `json:"restarts"`
	DirectLinks int       `json:"direct_links"`
	Log         []string  `json:"log"`
	Refusals    []Refusal `json:"refusals"`
	Hash        string    `json:"hash"`

	Audits Audits    `json:"audits"`
	Cheat  *Cheating `json:"cheat,omitempty"`
}

// Run plays one trial. Its error is a reason why it could not be played at
// all, or a promise that was broken.
func Run(ctx context.Context, o Options) (Report, error) {
	t, err := newTrial(o)
	if err != nil {
		return Report{}, err
	}
	return t.play(ctx)
}

// trial is one fireteam playing one activity.
type trial struct {
	*run
	crew *bots.Crew
}

func newTrial(o Options) (*trial, error) {
	if err := o.complete(); err != nil {
		return nil, err
	}
	if err := o.admitCheat(); err != nil {
		return nil, err
	}
	r, err := newRun(o, o.Players)
	return &trial{r, bots.NewCrew(o.Activity, o.Players)}, err
}

// complete fills in the defaults, and checks the rest.
func (o *Options) complete() error {
	names := slices.Sorted(maps.Keys(o.Content.Activities))
	if o.Activity == "" && len(names) == 1 {
		o.Activity = names[0]
	}
	spec := o.Content.Activities[o.Activity]
	switch {
	case o.Activity == "":
		return fmt.Errorf("choose an activity: the game has [%s]", strings.Join(names, ", "))
	case spec == nil:
		return fmt.Errorf("the game has no activity %q%s", o.Activity, suggest.Hint(o.Activity, names))
	case o.Players < 0 || o.Players > spec.Fireteam:
		return fmt.Errorf("%q takes from 1 to %d players, not %d", o.Activity, spec.Fireteam, o.Players)
	case o.Players == 0:
		o.Players = spec.Fireteam
	}
	if o.Limit <= 0 {
		o.Limit = DefaultLimit
	}
	return nil
}

func (t *trial) play(ctx context.Context) (Report, error) {
	t.scheduleFaults()
	for t.Clock.Elapsed() < t.Limit && !t.done() {
		t.advance(bots.SteerEvery)
		if err := cmp.Or(ctx.Err(), t.broken); err != nil {
			return Report{}, err
		}
		for i, p := range t.Rig.Players {
			if p.Station != nil {
				t.crew.Steer(t.Clock.Now(), i, p.Station)
			}
		}
	}
	return t.report()
}

// done waits for a killed player to come back, and so to read their inventory.
func (t *trial) done() bool {
	return t.bubbleFault != "" ||
		t.crew.Done() && !slices.ContainsFunc(t.Rig.Players, func(p *rig.Player) bool { return p.Station == nil })
}

func (t *trial) report() (Report, error) {
	played, err := t.crew.Report(t.Clock.Now())
	if err != nil {
		return Report{}, err
	}
	report := Report{Report: played, Restarts: t.restarts, DirectLinks: t.directLinks(), Log: t.log, Refusals: append([]Refusal{}, t.refusals...), Hash: t.hash()}
	switch {
	case t.bubbleFault != "":
		report.Outcome, report.Error = client.Faulted, t.bubbleFault
		report.Log = append(report.Log, "error: "+t.bubbleFault)
	case report.Outcome == bots.Stuck:
		for _, id := range t.Disk.IDs(mail.ActivityKind) {
			if mail.IsMission(id) {
				report.Error += t.waiting(id)
			}
		}
	}
	report.Cheat = t.cheating()
	report.Audits = t.audits()
	return report, t.broken
}
