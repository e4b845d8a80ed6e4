package trial

import (
	"fmt"
	"strings"
	"time"

	"github.com/orrery/orrery/internal/rig"
	"github.com/orrery/orrery/internal/virtual"
)

// Faults is what goes wrong in a trial.
type Faults struct{ Host, Server, Network bool }

// ParseFaults reads "none", "all", or any of "host", "server" and "network" with commas between.
func ParseFaults(text string) (f Faults, err error) {
	for name := range strings.SplitSeq(text, ",") {
		switch strings.TrimSpace(name) {
		case "none":
		case "host":
			f.Host = true
		case "server":
			f.Server = true
		case "network":
			f.Network = true
		case "all":
			f = Faults{true, true, true}
		default:
			return f, fmt.Errorf("there is no fault %q: choose from none, host, server, network and all", name)
		}
	}
	return f, nil
}

// A fault comes early, so that a short mission meets it, and then at intervals.
// It comes only so many times, so that a lone player can finish a fight.
const (
	hostKills      = 6
	serverRestarts = 4
	partitions     = 8
)

func (t *trial) scheduleFaults() {
	if t.Faults.Host {
		t.repeat(hostKills, 4*time.Second, 10*time.Second, func() bool { return t.killHost(t.Rand.IntN(2) == 0) })
	}
	if t.Faults.Server {
		t.repeat(serverRestarts, 5*time.Second, 12*time.Second, t.restartServer)
	}
	if t.Faults.Network {
		t.worsenLinks()
		t.repeat(partitions, 4*time.Second, 10*time.Second, t.partition)
		t.repeat(partitions, 4*time.Second, 10*time.Second, t.cutPaths)
	}
}

// repeat causes a fault so many times while the activity runs. One that cannot
// happen just then is tried again shortly.
func (t *trial) repeat(times int, soonest, latest time.Duration, cause func() bool) {
	var attempt func()
	attempt = func() {
		switch {
		case times == 0 || t.crew.Done():
		case !t.crew.Started() || !cause():
			t.Clock.After(t.between(500*time.Millisecond, 1500*time.Millisecond), attempt)
		default:
			times--
			t.Clock.After(t.between(soonest, latest), attempt)
		}
	}
	t.Clock.After(t.between(time.Second, 3*time.Second), attempt)
}

// A crowd's faults never let up. These are the mean times between them: for the
// server, and for each fireteam.
const (
	restartEvery   = 3 * time.Minute
	hostKillEvery  = 2 * time.Minute
	partitionEvery = time.Minute
)

func (c *crowd) scheduleFaults() {
	fireteams := time.Duration(len(c.circles))
	if c.Faults.Host {
		c.every(min(hostKillEvery, c.length/3)/fireteams, func() { c.killHost(c.Rand.IntN(2) == 0) })
	}
	if c.Faults.Server {
		c.every(min(restartEvery, c.length/3), func() { c.restartServer() })
	}
	if c.Faults.Network {
		c.worsenLinks()
		c.every(min(partitionEvery, c.length/3)/fireteams, func() { c.partition() })
		c.every(min(partitionEvery, c.length/3)/fireteams, func() { c.cutPaths() })
	}
}

// every does something at random intervals of that mean, until the crowd goes.
func (c *crowd) every(mean time.Duration, do func()) {
	c.Clock.After(c.between(0, 2*mean), func() {
		if !c.over {
			do()
			c.every(mean, do)
		}
	})
}

func (r *run) between(low, high time.Duration) time.Duration {
	return low + time.Duration(r.Rand.Int64N(int64(high-low)))
}

func (r *run) worsenLinks() {
	for _, p := range r.Rig.Players {
		delay := p.Conditions.Delay
		p.Conditions = virtual.Conditions{
			Delay: r.between(20*time.Millisecond, 90*time.Millisecond), Jitter: r.between(5*time.Millisecond, 40*time.Millisecond),
			Loss: 0.01 + 0.04*r.Rand.Float64(), Duplicate: 0.01,
		}
		if p == r.cheater {
			p.Conditions.Delay = delay // which decides whether it hosts
		}
	}
}

func (r *run) partition() bool {
	p, while := r.Rig.Players[r.Rand.IntN(len(r.Rig.Players))], r.between(300*time.Millisecond, 5*time.Second)
	if r.Rand.IntN(3) == 0 {
		p.Unplug(while)
	} else {
		p.Partition(while)
	}
	return true
}

// killHost kills one of the stations that are hosting, if there is any.
func (r *run) killHost(silently bool) bool {
	for _, i := range r.Rand.Perm(len(r.Rig.Players)) {
		if p := r.Rig.Players[i]; p.Station != nil && p.Station.Status().Host == p.ID {
			r.kills++
			r.kill(p, silently, r.between(200*time.Millisecond, 4*time.Second))
			return true
		}
	}
	return false
}

// kill ends a player's game, and launches it again after a while.
func (r *run) kill(p *rig.Player, silently bool, while time.Duration) {
	p.Kill(silently)
	r.Clock.After(while, func() {
		if !r.over {
			p.Launch()
		}
	})
}

func (r *run) restartServer() bool {
	if r.Node == nil {
		return false
	}
	r.restarts++
	r.Crash(r.Rand.IntN(2) == 0)
	r.Clock.After(r.between(200*time.Millisecond, 3*time.Second), r.Restart)
	return true
}
