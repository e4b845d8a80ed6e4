package trial

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/bots"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/world"
)

// The size of a crowd.
const (
	DefaultFireteams = 10
	MaxFireteams     = 1000

	DefaultFor = 10 * time.Minute
	MinFor     = 10 * time.Second

	// MinFPS keeps a host's snapshots often enough that its peers do not complain.
	MinFPS = 5
)

// Broken is the outcome of a crowd's trial in which a promise was not kept.
const Broken client.Outcome = "broken"

const (
	lookEvery     = 500 * time.Millisecond
	progressEvery = time.Minute

	// partEvery is the mean time between two friends going, for each fireteam.
	// They stay away for up to partFor, so some outlast their held seats.
	partEvery = 2 * time.Minute
	partFor   = 2 * world.HoldSeat
)

// Crowd describes many fireteams in one world.
type Crowd struct {
	Fireteams int
	For       time.Duration

	// FPS is how often each game runs its station, or zero for every tick. With
	// fewer frames the same ticks are simulated, and fewer packets are sent.
	FPS int

	// Progress, if set, is told of each minute played.
	Progress func(played time.Duration)
}

// CrowdReport is how a crowd's trial went. Its outcome is complete if nothing went wrong.
type CrowdReport struct {
	Outcome client.Outcome `json:"outcome"`
	Error   string         `json:"error"`
	Seed    uint64         `json:"seed"`
	Seconds float64        `json:"seconds"`
	Players int            `json:"players"`

	Activities map[string]*Tally `json:"activities"`

	Joins     int `json:"joins"`
	Crossings int `json:"crossings"`
	Moves     int `json:"moves"`
	Rewards   int `json:"rewards_checked"`
	MostSeats int `json:"most_seats"`
	MostAI    int `json:"most_ai"`

	Audits Audits `json:"audits"`

	Kills       int       `json:"hosts_killed"`
	Restarts    int       `json:"restarts"`
	DirectLinks int       `json:"direct_links"`
	Refusals    []Refusal `json:"refusals"`
	Hash        string    `json:"hash"`
}

// Tally counts the runs of one activity. Those that did not end were left, or cut short by the trial's end.
type Tally struct {
	Started  int `json:"started"`
	Complete int `json:"complete"`
	Failed   int `json:"failed"`
}

// RunCrowd has a crowd play for a time, and then go. The options' Activity is a
// list with commas between, or empty for all. The error is a reason why it could not be played.
func RunCrowd(ctx context.Context, o Options, size Crowd) (CrowdReport, error) {
	c, err := newCrowd(o, size)
	if err != nil {
		return CrowdReport{}, err
	}
	c.scheduleFaults()
	c.every(min(partEvery, c.length/3)/time.Duration(len(c.circles)), c.part)
	return c.play(ctx, size.Progress)
}

type crowd struct {
	*run
	length   time.Duration
	circles  []*bots.Circle
	friends  []friend        // beside the rig's players
	statuses []client.Status // likewise

	missions map[actor.ID]*mission
	running  []*mission // oldest first
	tallies  map[string]*Tally
}

type friend struct {
	circle *bots.Circle
	index  int
}

type mission struct {
	id       actor.ID
	activity string
	began    time.Duration
	ended    bool
}

func newCrowd(o Options, size Crowd) (*crowd, error) {
	switch {
	case size.Fireteams < 1 || size.Fireteams > MaxFireteams:
		return nil, fmt.Errorf("a crowd has from 1 to %d fireteams, not %d", MaxFireteams, size.Fireteams)
	case size.For < MinFor:
		return nil, fmt.Errorf("a crowd plays for at least %v, not %v", MinFor, size.For)
	case size.FPS != 0 && (size.FPS < MinFPS || size.FPS > client.TickRate):
		return nil, fmt.Errorf("a crowd's games run at from %d to %d frames a second, not %d", MinFPS, client.TickRate, size.FPS)
	}
	kinds, err := o.each()
	if err != nil {
		return nil, err
	}
	c := &crowd{length: size.For, missions: map[actor.ID]*mission{}, tallies: map[string]*Tally{}}
	players := 0
	for i := range size.Fireteams {
		players += kinds[i%len(kinds)].Players
	}
	o.Limit = kinds[0].Limit
	if c.run, err = newRun(o, players); err != nil {
		return nil, err
	}
	for i := range size.Fireteams {
		c.addCircle(kinds[i%len(kinds)].Players, kinds)
	}
	if size.FPS != 0 {
		for _, p := range c.Rig.Players {
			p.Frame = time.Second / time.Duration(size.FPS)
		}
	}
	c.statuses, c.observe = make([]client.Status, players), c.follow
	return c, nil
}

// each returns the options for each of a list of activities.
func (o Options) each() (all []Options, err error) {
	names := strings.Split(o.Activity, ",")
	if o.Activity == "" {
		names = slices.Sorted(maps.Keys(o.Content.Activities))
	}
	if len(names) == 0 {
		return nil, errors.New("the game has no activity")
	}
	for _, name := range names {
		one := o
		one.Activity = strings.TrimSpace(name)
		if err := one.complete(); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}

// addCircle adds friends who play every activity that has room for them all.
func (c *crowd) addCircle(players int, kinds []Options) {
	var activities []string
	for _, kind := range kinds {
		c.tallies[kind.Activity] = &Tally{}
		if kind.Players >= players {
			activities = append(activities, kind.Activity)
		}
	}
	circle := bots.NewCircle(activities, players, c.Rand)
	c.circles = append(c.circles, circle)
	for index := range players {
		c.friends = append(c.friends, friend{circle, index})
	}
}

func (c *crowd) play(ctx context.Context, progress func(time.Duration)) (CrowdReport, error) {
	outcome, reason := c.verdict()
	for ; outcome == client.Complete && c.Clock.Elapsed() < c.length; outcome, reason = c.verdict() {
		if err := ctx.Err(); err != nil {
			return CrowdReport{}, err
		}
		c.advance(lookEvery)
		c.steer()
		if progress != nil && c.Clock.Elapsed()%progressEvery == 0 {
			progress(c.Clock.Elapsed())
		}
	}
	played := c.Clock.Elapsed()
	if outcome == client.Complete {
		c.disperse()
		outcome, reason = c.verdict()
	}
	return c.report(outcome, reason, played), nil
}

func (c *crowd) steer() {
	for i, p := range c.Rig.Players {
		status := &c.statuses[i]
		if *status = (client.Status{}); p.Station == nil {
			continue
		}
		if *status = p.Station.Status(); status.Err != nil {
			c.check(fmt.Errorf("the station of player %d stopped: %w", p.ID, status.Err))
		}
		c.friends[i].circle.Steer(c.Clock.Now(), c.friends[i].index, p.Station, status)
	}
	c.check(c.seating.look(c.Clock.Now(), c.statuses))
}

// part has someone go for a while: to play alone, or closing their game.
func (c *crowd) part() {
	i, while := c.Rand.IntN(len(c.friends)), c.between(time.Second, min(partFor, c.length/2))
	if p := c.Rig.Players[i]; c.Rand.IntN(3) == 0 && p.Station != nil {
		c.kill(p, false, while)
		return
	}
	f := c.friends[i]
	f.circle.SetAlone(f.index, true)
	c.Clock.After(while, func() { f.circle.SetAlone(f.index, false) })
}

// follow notes when missions begin and end.
func (c *crowd) follow(from, to actor.ID, message any) {
	switch m := message.(type) {
	case mail.Mission:
		if known := c.missions[to]; known != nil {
			known.ended = known.ended || m.Over
		} else if m.Activity != "" {
			c.missions[to] = &mission{id: to, activity: m.Activity, began: c.Clock.Elapsed()}
			c.running = append(c.running, c.missions[to])
			c.tallies[m.Activity].Started++
		}
	case mail.Progress:
		outcome := client.Outcome(m.Outcome.String())
		if known := c.missions[from]; known != nil && !known.ended && outcome != "" {
			if known.ended = true; outcome == client.Complete {
				c.tallies[known.activity].Complete++
			} else {
				c.tallies[known.activity].Failed++
			}
		}
	}
}

// verdict returns how the trial would end if it ended now.
func (c *crowd) verdict() (client.Outcome, error) {
	c.running = slices.DeleteFunc(c.running, func(m *mission) bool { return m.ended })
	switch {
	case c.broken != nil:
		return Broken, c.broken
	case c.fault != nil:
		return client.Faulted, c.fault
	case len(c.running) > 0 && c.Clock.Elapsed()-c.running[0].began > c.Limit:
		oldest := c.running[0]
		return bots.Stuck, c.when(fmt.Errorf("%q, as %s, did not end in %v%s", oldest.activity, oldest.id, c.Limit, c.waiting(oldest.id)))
	}
	return client.Complete, nil
}

func (c *crowd) report(outcome client.Outcome, reason error, played time.Duration) CrowdReport {
	report := CrowdReport{
		Outcome: outcome, Seed: c.Seed, Seconds: played.Seconds(), Players: len(c.friends), Activities: c.tallies,
		Rewards: c.accounts.rewards, MostSeats: c.seating.most, MostAI: c.mostAI, Audits: c.audits(),
		Kills: c.kills, Restarts: c.restarts, DirectLinks: c.directLinks(), Hash: c.hash(),
		Refusals: append([]Refusal{}, c.refusals...),
	}
	if reason != nil {
		report.Error = reason.Error()
	}
	for _, circle := range c.circles {
		report.Joins += circle.Joins
		report.Crossings += circle.Crossings
		report.Moves += circle.Moves
	}
	return report
}
