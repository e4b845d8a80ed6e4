package audit

import (
	"fmt"

	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

// Result is how an audit came out.
type Result uint8

// Only Failed is an accusation. Unproven is the zero value, so that no mistake passes or accuses.
const (
	Unproven Result = iota
	Passed
	Failed
)

var results = [...]string{"unproven", "passed", "failed"}

func (r Result) String() string { return nameOf(results[:], r) }

// Fault is what kept a window from passing.
type Fault uint8

// These are stored by number, so new ones go last.
const (
	NoFault  Fault = iota
	Unfit          // the node cannot replay it: another build, evidence that is lacking, or a simulation that panics
	Unsealed       // the host's answer is not what it sealed, or its seal is not true of its log
	Keyframe       // it does not begin where the window before ended
	Handover       // the reign does not begin with what the giver handed over
	Log            // the log has what no honest host logs
	Message        // it has a roster or auth state that the node did not send
	Input          // it has an input that the player did not send, or could not have
	Report         // a report is not what the simulation gives
	State          // the state at the end is not what the simulation gives
	Clock          // the reign has had more ticks than there was time for
)

var faults = [...]string{"none", "unfit", "unsealed", "keyframe", "handover", "log", "message", "input", "report", "state", "clock"}

func (f Fault) String() string { return nameOf(faults[:], f) }

func nameOf[T ~uint8](names []string, n T) string {
	if int(n) < len(names) {
		return names[n]
	}
	return fmt.Sprint(uint8(n))
}

// Verdict is the end of an audit.
type Verdict struct {
	Result Result

	// Player is whom it is about. That is the host, unless the window is in
	// order and the state that it was handed is not: then it is the giver.
	Player schema.Player

	// Reason says what was wrong at Tick, in at most wire.MaxText bytes.
	Fault  Fault
	Tick   uint32
	Reason string

	// These name what differed, if it was a sensor, an object, or a player's input.
	Sensor sensor.ID
	Object replica.ID
	Victim schema.Player

	// Claimed and Replayed are that sensor's sense records, or that object's
	// records. Either is nil if there is none to show.
	Claimed, Replayed []byte
}

func (v Verdict) String() string {
	if v.Result == Passed {
		return v.Result.String()
	}
	return fmt.Sprintf("%s at tick %d: %s", v.Result, v.Tick, v.Reason)
}
