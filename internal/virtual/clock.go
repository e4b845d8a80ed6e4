// Package virtual is a world in one goroutine: a clock, a network, a disk and
// a node that runs real actors. The same seeds give the same run.
//
// Nothing here is safe for concurrent use. The package imports actor, dispatch
// and transport, and does no I/O.
package virtual

import "time"

// Clock is virtual time: it jumps from each scheduled call to the next.
// Calls due at the same time run in the order they were scheduled.
type Clock struct {
	elapsed   time.Duration
	now       time.Time
	events    []event // a binary heap
	scheduled uint64
}

type event struct {
	at    time.Duration
	order uint64
	call  func()
}

func (e *event) before(other *event) bool {
	return e.at < other.at || e.at == other.at && e.order < other.order
}

var dawn = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// NewClock returns a clock at the start of 2030.
func NewClock() *Clock { return &Clock{now: dawn} }

// Now returns the virtual time.
func (c *Clock) Now() time.Time { return c.now }

// Elapsed returns how long the clock has run.
func (c *Clock) Elapsed() time.Duration { return c.elapsed }

// At schedules a call for t, or for now if t has passed.
func (c *Clock) At(t time.Time, call func()) { c.schedule(t.Sub(dawn), call) }

// After schedules a call for d from now.
func (c *Clock) After(d time.Duration, call func()) { c.schedule(c.elapsed+d, call) }

// Every schedules a call for each d from now, until it returns false.
func (c *Clock) Every(d time.Duration, call func() bool) {
	if d <= 0 {
		panic("virtual: Every needs a positive interval")
	}
	var tick func()
	tick = func() {
		if call() {
			c.After(d, tick)
		}
	}
	c.After(d, tick)
}

// Run moves the clock on by d. Run(0) makes the calls that are due now.
func (c *Clock) Run(d time.Duration) { c.RunUntil(d, func() bool { return false }) }

// RunUntil runs until done, which it asks first and after every call, or for
// limit from now. It reports whether done was reached.
func (c *Clock) RunUntil(limit time.Duration, done func() bool) bool {
	end := c.elapsed + limit
	for !done() {
		if len(c.events) == 0 || c.events[0].at > end {
			c.moveTo(end)
			return done()
		}
		next := c.pop()
		c.moveTo(next.at)
		next.call()
	}
	return true
}

func (c *Clock) moveTo(at time.Duration) {
	if at > c.elapsed {
		c.elapsed, c.now = at, dawn.Add(at)
	}
}

// schedule and pop are written out because container/heap would allocate for every event.
func (c *Clock) schedule(at time.Duration, call func()) {
	c.scheduled++
	e := event{max(at, c.elapsed), c.scheduled, call}
	c.events = append(c.events, e)
	i := len(c.events) - 1
	for parent := (i - 1) / 2; i > 0 && e.before(&c.events[parent]); parent = (i - 1) / 2 {
		c.events[i] = c.events[parent]
		i = parent
	}
	c.events[i] = e
}

func (c *Clock) pop() event {
	events, n := c.events, len(c.events)-1
	first, last := events[0], events[n]
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && events[child+1].before(&events[child]) {
			child++
		}
		if !events[child].before(&last) {
			break
		}
		events[i] = events[child]
		i = child
	}
	events[i] = last
	events[n] = event{}
	c.events = events[:n]
	return first
}
