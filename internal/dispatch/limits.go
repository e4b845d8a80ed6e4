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

	// spinPause delays an alarm that Wake sets for a time already come, so that
	// such an actor cannot keep the core, or virtual time, to itself.
	spinPause = time.Millisecond

	warningInterval = time.Second
)
