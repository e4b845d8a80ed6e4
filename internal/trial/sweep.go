package trial

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/bots"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/transport"
)

// MaxSweep is the most runs in a sweep.
const MaxSweep = 20_000

// SweepReport is an undisturbed run, and the disturbed ones that ended otherwise.
type SweepReport struct {
	Report
	Sweep struct {
		Runs        int          `json:"runs"`
		Differences []Difference `json:"differences"`
	} `json:"sweep"`
}

// Difference is a run whose outcome or rewards changed when its host was killed.
type Difference struct {
	Change int     `json:"change"` // which sensor change, from 1
	At     float64 `json:"at"`     // seconds into the trial
	Moment string  `json:"moment"`
	bots.Report
}

// Sweep plays a trial, then plays it again for each sensor change, killing the
// host at that change. progress is told how many runs are done, from any goroutine.
func Sweep(ctx context.Context, o Options, progress func(done, total int)) (report SweepReport, err error) {
	var changes []Difference
	report.Sweep.Differences = []Difference{}
	if report.Report, changes, err = disturb(ctx, o, 0); err != nil || report.Outcome == bots.Stuck {
		return report, err
	}
	if len(changes) > MaxSweep {
		return report, fmt.Errorf("the activity has %d sensor changes, and a sweep takes at most %d", len(changes), MaxSweep)
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var done atomic.Int64
	for i := range changes {
		group.Go(func() error {
			disturbed, _, err := disturb(ctx, o, i+1)
			changes[i].Report = disturbed.Report
			progress(int(done.Add(1)), len(changes))
			return err
		})
	}
	err = group.Wait()
	report.Sweep.Runs = len(changes)
	report.Sweep.Differences = append(report.Sweep.Differences, slices.DeleteFunc(changes, func(d Difference) bool {
		return d.Outcome == report.Outcome && reflect.DeepEqual(d.Rewards, report.Rewards)
	})...)
	return report, err
}

// Passed reports whether the activity was complete, and the same however its host died.
func (r SweepReport) Passed() bool {
	return r.Outcome == client.Complete && len(r.Sweep.Differences) == 0
}

// disturb plays a trial, kills the host at one of its sensor changes, and
// returns the changes up to then. A change in sense state counts twice: as it
// leaves the host, to be lost with it, and as it reaches the script.
func disturb(ctx context.Context, o Options, killAt int) (Report, []Difference, error) {
	t, err := newTrial(o)
	if err != nil {
		return Report{}, nil, err
	}
	var changes []Difference
	change := func(moment string) {
		changes = append(changes, Difference{Change: len(changes) + 1, At: t.Clock.Elapsed().Seconds(), Moment: moment})
		if len(changes) == killAt {
			t.Clock.After(0, func() { t.killHost(true) })
		}
	}
	for _, p := range t.Rig.Players {
		p.Sending = func(packet transport.Packet) {
			if !packet.Reliable {
				return
			}
			if m, _ := wire.Decode(packet.Data); reflect.TypeOf(m) == reflect.TypeFor[*wire.Report]() {
				change("as a report left the host")
			}
		}
	}
	t.observe = func(_, to actor.ID, message any) {
		if _, ok := message.(*wire.Report); ok && to.Kind == mail.ActivityKind {
			change("as a report reached the script")
		} else if auth, ok := message.(*wire.Auth); ok && to.Kind == mail.InstanceKind && len(auth.Sensors) > 0 && !auth.Full {
			change("as a command left the script")
		}
	}
	report, err := t.play(ctx)
	return report, changes, err
}
