package activity

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/script"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/level"
	"github.com/orrery/orrery/schema"
)

// State is an activity seen from outside.
type State struct {
	// Name is the mission's, or the public bubble's, in the edition Content.
	Name, Content string
	Members       []mail.Member
	Script        string
	Started       time.Time

	Outcome wire.Outcome
	Error   string
	Age     time.Duration
	Wakes   int

	// Mismatch says where a replay has differed from the journal, if one has.
	Mismatch string

	// Log is what the script has printed, Logged its age at each line, and
	// Waiting where each of its tasks waits, and Callers how each got there.
	Logged  []time.Duration
	Log     []string
	Waiting []script.Position
	Callers [][]script.Position

	Objective string
	Sensors   []Sensor

	// Reigns are its hosts' turns, oldest first.
	Reigns []Reign

	// Paid is set while no player is still owed a reward.
	Paid bool
}

// Sensor is one of a script's sensors. Auth and Sense are records of its kind.
type Sensor struct {
	Bubble      string
	Number      uint16
	Kind        *schema.Sensor
	Place       string
	Declared    script.Position
	Generation  uint32
	Auth, Sense []byte

	level *level.Level
}

// MaxReplayLog is how many bytes of printed lines a replay keeps, counting lineWeight more for each. They are the latest.
const MaxReplayLog = 16 << 20

const lineWeight = 64

// Replay returns the state that a journal leads to.
func Replay(games *catalog.Catalog, journal [][]byte) (_ *State, err error) {
	defer refuseMisfit(&err)
	var h history
	var log []string
	var logged []time.Duration
	var reigns []Reign
	weight := 0
	err = h.review(games, journal, func(*wakeRecord) {
		r := h.run
		reigns = noteReigns(reigns, r.out.reigns)
		log, logged = append(log, r.out.log...), append(logged, slices.Repeat([]time.Duration{r.now}, len(r.out.log))...)
		for _, line := range r.out.log {
			weight += len(line) + lineWeight
		}
		for ; weight > MaxReplayLog; log, logged = log[1:], logged[1:] {
			weight, log[0] = weight-len(log[0])-lineWeight, ""
		}
	})
	if err != nil {
		return nil, err
	}
	defer h.run.close()
	state := h.run.state()
	state.Name, state.Content, state.Started = h.begin.Activity+h.begin.Bubble, h.begin.Content, time.UnixMilli(h.begin.Started)
	state.Log, state.Logged, state.Mismatch = log, logged, h.mismatch
	state.Reigns, state.Paid = reigns, h.paid()
	for _, p := range h.run.members {
		state.Members = append(state.Members, mail.Member{Player: p.id, Name: p.name, Bubble: p.bubble})
	}
	return state, nil
}

// ReplayTo returns the state after a journal's last wake up to an age, or after its first.
func ReplayTo(games *catalog.Catalog, journal [][]byte, age time.Duration) (*State, error) {
	return Replay(games, upTo(journal, age))
}

// EditionOf names the edition that a journal needs.
func EditionOf(journal [][]byte) (string, error) {
	begin, err := beginning(journal)
	return begin.Content, err
}

// Effects visits the effects in one record of a journal. One that was still
// owed or held at a restart is in the first record of the next journal too.
func Effects(data []byte, visit func(to actor.ID, e mail.Effect)) error {
	var begin beginRecord
	var wake wakeRecord
	var err error
	switch {
	case len(data) > 0 && data[0] == wakeTag:
		err = decode(data, &wake)
	case decode(data, &begin) == nil && len(begin.Carried) > 0:
		var carried carry
		err = json.Unmarshal(begin.Carried, &carried)
		wake.Effects = slices.Concat(carried.Owed, carried.Escrow.Held)
	}
	for _, e := range wake.Effects {
		visit(e.To, e.Effect)
	}
	return err
}

// Declare runs only the top of a script, and returns the sensors that it
// declares. It is a mission's, or that of the public bubble home. A mistake in
// the script is a *script.Error.
func Declare(edition *catalog.Edition, file string, home *content.Bubble) ([]Sensor, error) {
	r := newRun(edition, file, home)
	defer r.close()
	err := r.load()
	return r.state().Sensors, err
}

func (r *run) state() *State {
	state := &State{Script: r.script, Wakes: r.wakes, Outcome: r.outcome, Error: r.reason, Age: r.now, Objective: r.briefing.objective.Text}
	if r.vm != nil {
		state.Waiting, state.Callers = r.vm.Waiting(), r.vm.Callers()
	}
	for _, stage := range r.stages {
		for _, s := range stage.sensors {
			view := Sensor{
				Bubble: stage.bubble.Name, Number: s.number, Kind: s.kind.Sensor, Declared: s.declared,
				Generation: s.generation, Auth: s.auth, Sense: s.sense, level: stage.bubble.Level,
			}
			if s.place != 0 {
				view.Place = stage.placeName(s.place)
			}
			state.Sensors = append(state.Sensors, view)
		}
	}
	return state
}
