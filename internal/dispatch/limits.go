package dispatch

import "time"

// Limits on what waits in a core. A message that would pass one is dropped and counted.
const (
	// MaxMailbox is how many messages may wait for one actor to start, and
	// MaxQueued how many for all of a core's actors.
	MaxMailbox = 1024
	MaxQueued  = 1 << 18

	// MaxBacklog is how many bytes one durable actor may have uncommitted, and
	// MaxTotalBacklog all of a core's. Past either it gets no turns: its
	// messages are dropped and its alarm is late. What it has appended is kept.
	MaxBacklog      = 1 << 20
	MaxTotalBacklog = 64 << 20

	// MaxTurnBytes is how much one turn may append. More is a fault.
	MaxTurnBytes = 16 << 20

	// MaxClaims is how many actors are claimed at once, which bounds how many
	// journals are in memory.
	MaxClaims = 256
)

// Limits on requests, timers and observers.
const (
	// MaxName is how many bytes a timer's name or a request's ID may have.
	MaxName = 128

	// MaxRequests is how many of an actor's latest requests it remembers, and
	// MaxAnswer how many bytes each one's answer may have. More is a fault.
	MaxRequests = 1024
	MaxAnswer   = 4 << 10

	// MaxRetries is how many attempts may follow a request's first.
	MaxRetries = 100

	// MaxTimers is how many one actor may have. More is a fault.
	MaxTimers = 256

	// MaxObservers is how many one actor may have. More are refused.
	MaxObservers = 1024
)

// MaxHops is how many times a message may pass between nodes in search of its actor.
const MaxHops = 5

// The life of an activation.
const (
	// IdleTimeout is how long after its last turn an actor with no pin and no alarm is put away.
	IdleTimeout = time.Minute

	// An actor that faults is started again after MinRetry, doubling to
	// MaxRetry. After MaxAttempts it is forgotten with its mail, unless pinned.
	// Running for FaultMemory clears its record.
	MinRetry    = 100 * time.Millisecond
	MaxRetry    = 30 * time.Second
	MaxAttempts = 8
	FaultMemory = time.Minute
)

const (
	// What a record and a held message add to a backlog, beyond the record's own bytes.
	recordWeight  = 24
	messageWeight = 128

	// backlogPause is how long an alarm is put off while the backlog is full.
	backlogPause = 50 * time.Millisecond

	// frozenPause is how long one is put off while the core is paused.
	frozenPause = 200 * time.Millisecond

	// freshFor is how long a core is sure of where an actor is, whatever other nodes think.
	freshFor = time.Second

	// spinPause delays an alarm that Wake sets for a time already come, so that
	// such an actor cannot keep the core, or virtual time, to itself.
	spinPause = time.Millisecond

	warningInterval = time.Second
)
