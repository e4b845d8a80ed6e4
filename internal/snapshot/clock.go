package snapshot

import "time"

const (
	// cleanCushion and lossyCushion are how many ticks the clock stays behind a
	// world that arrives late: one to have two worlds to draw between, and two
	// more for lost packets if any went missing within lossMemory.
	cleanCushion = 1
	lossyCushion = 3
	lossMemory   = 5 * time.Second

	// probation is how long a new run of ticks is taken to be lossy.
	probation = time.Second

	// maxJitter is the most ticks of delay that late arrivals can add. Anything
	// later is a stall, and not worth being behind for afterwards.
	maxJitter = 4

	// jitterWindow is how long the extremes of lateness are gathered for. The
	// clock follows those of this window and the last.
	jitterWindow = time.Second

	// slew is the share, as a divisor, by which the clock may run fast or slow.
	slew = 10

	// braking takes the place of slew, for running slow, during the probation
	// after the clock is warned of later worlds.
	braking = 2

	// maxWarning is the most ticks of delay that a warning can add. With the
	// cushion, they must fit in the playout's frames.
	maxWarning = 10

	// snapTicks is how far behind the clock must be to jump instead.
	snapTicks = 6
)

// clock chooses the moment of the host's time that is drawn. It counts both
// the host's time and the station's from the first world of a run of ticks.
type clock struct {
	tick  time.Duration
	epoch time.Time

	newest time.Duration // host time of the newest world

	// At local time set the clock read position, and it steers towards local time less lag.
	set, position, lag time.Duration

	// late holds the extremes of local less host time on arrival.
	late       [2]extremes
	windowEnd  time.Duration
	lossyUntil time.Duration

	// Until warnedUntil, lag is at least warnedLag.
	warnedLag, warnedUntil time.Duration
}

type extremes struct{ least, most time.Duration }

// start begins a run of ticks with a world that has just arrived.
func (c *clock) start(now time.Time) {
	lag := lossyCushion * c.tick
	*c = clock{tick: c.tick, epoch: now, position: -lag, lag: lag, windowEnd: jitterWindow, lossyUntil: probation}
}

// lead returns how far the clock is past the newest world. It is negative unless starved.
func (c *clock) lead(now time.Time) time.Duration {
	return c.read(now.Sub(c.epoch)) - c.newest
}

func (c *clock) read(local time.Duration) time.Duration {
	elapsed := max(local-c.set, 0)
	free := c.position + elapsed
	gain, loss := elapsed/slew, elapsed/slew
	if c.set < c.warnedUntil {
		loss = elapsed / braking
	}
	return free + min(max(local-c.lag-free, -loss), gain)
}

// warn starts to fall back, for worlds that will soon come later by delay.
func (c *clock) warn(now time.Time, delay time.Duration) {
	local := now.Sub(c.epoch)
	c.position, c.set = min(c.read(local), c.newest), local
	c.warnedLag = c.late[0].least + min(delay, maxWarning*c.tick) + lossyCushion*c.tick
	c.lag, c.warnedUntil = max(c.lag, c.warnedLag), local+probation
}

// arrive notes a world that is some ticks after the newest.
func (c *clock) arrive(now time.Time, ticks int, remote bool) {
	local := now.Sub(c.epoch)

	// A starved clock was held at the newest world, and goes on from there.
	c.position, c.set = min(c.read(local), c.newest), local
	c.newest += time.Duration(ticks) * c.tick

	if ticks > 1 {
		c.lossyUntil = local + lossMemory
	}
	cushion := cleanCushion * c.tick
	if remote || local < c.lossyUntil {
		cushion = lossyCushion * c.tick
	}
	c.lag = c.worstLateness(local) + cushion
	if local < c.warnedUntil {
		c.lag = max(c.lag, c.warnedLag)
	}

	if target := local - c.lag; target-c.position > snapTicks*c.tick {
		c.position = target
	}
}

// worstLateness notes how late the newest world was, and returns how late the next may be.
func (c *clock) worstLateness(local time.Duration) time.Duration {
	late := local - c.newest
	if local >= c.windowEnd {
		c.late, c.windowEnd = [2]extremes{{late, late}, c.late[0]}, local+jitterWindow
	}
	c.late[0] = extremes{min(c.late[0].least, late), max(c.late[0].most, late)}
	least, most := min(c.late[0].least, c.late[1].least), max(c.late[0].most, c.late[1].most)
	return max(late, min(most, least+maxJitter*c.tick))
}
