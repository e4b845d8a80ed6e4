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
		for _, p := range t.Rig.Players {
			p.Conditions = virtual.Conditions{
				Delay: t.between(20*time.Millisecond, 90*time.Millisecond), Jitter: t.between(5*time.Millisecond, 40*time.Millisecond),
				Loss: 0.01 + 0.04*t.Rand.Float64(), Duplicate: 0.01,
			}
		}
		t.repeat(partitions, 4*time.Second, 10*time.Second, func() bool {
			t.Rig.Players[t.Rand.IntN(t.Options.Players)].Partition(t.between(300*time.Millisecond, 5*time.Second))
			return true
		})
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

func (t *trial) between(low, high time.Duration) time.Duration {
	return low + time.Duration(t.Rand.Int64N(int64(high-low)))
}

// killHost kills a station that is hosting, if there is one.
func (t *trial) killHost(silently bool) bool {
	for _, p := range t.Rig.Players {
		if p.Station != nil && p.Station.Status().Host == p.ID {
			t.kill(p, silently)
			return true
		}
	}
	return false
}

func (t *trial) kill(p *rig.Player, silently bool) {
	p.Kill(silently)
	t.Clock.After(t.between(200*time.Millisecond, 4*time.Second), p.Launch)
}

func (t *trial) restartServer() bool {
	if t.Node == nil {
		return false
	}
	t.restarts++
	t.Crash(t.Rand.IntN(2) == 0)
	t.Clock.After(t.between(200*time.Millisecond, 3*time.Second), t.Restart)
	return true
}
