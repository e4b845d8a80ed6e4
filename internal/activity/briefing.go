package activity

import (
	"math"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/script"
	"github.com/orrery/orrery/internal/wire"
)

const (
	// cueLasts is how long a line or an effect is still sent to someone who missed it.
	cueLasts = 10 * time.Second

	longestCountdown = 365 * 24 * time.Hour
)

// briefing is what the script is showing its players.
type briefing struct {
	objective wire.Objective
	progress  *lua.LFunction
	cues      []wire.Cue
	cued      uint32
}

func (b *briefing) message(age time.Duration) *wire.Briefing {
	m := &wire.Briefing{Age: wire.MillisOf(age), Objective: b.objective}
	for _, cue := range b.cues {
		if age-cue.At.Duration() < cueLasts {
			m.Cues = append(m.Cues, cue)
		}
	}
	return m
}

// An event is nearly over with so little of its countdown left, or so much of its bar filled.
const (
	waningTime     = 20 * time.Second
	waningProgress = wire.FullProgress * 3 / 4
)

// eventOf describes an objective as a public event, for an activity that began at a time.
func eventOf(o *wire.Objective, began time.Time) mail.Event {
	event := mail.Event{Running: o.Deadline != 0 || o.HasProgress}
	if o.Progress >= waningProgress {
		event.Waning = began
	} else if o.Deadline != 0 {
		event.Waning = began.Add(o.Deadline.Duration() - waningTime)
	}
	return event
}

func (r *run) setObjective(objective wire.Objective, progress *lua.LFunction) {
	b := &r.briefing
	if b.progress != nil {
		r.vm.Release(b.progress)
	}
	if progress != nil {
		r.vm.Keep(progress)
	}
	r.out.briefed = r.out.briefed || objective != b.objective
	b.objective, b.progress = objective, progress
}

// luaObjective is objective(text, target, {seconds=, progress=}). With no text it clears the objective.
func luaObjective(vm *script.VM, ls *lua.LState) int {
	r := runOf(vm)
	var o wire.Objective
	if ls.Get(1) != lua.LNil {
		o.Text = checkText(vm, ls, 1, "an objective", wire.MaxText)
	}
	optionsAt := 3
	if ls.Get(2).Type() == lua.LTTable && ls.GetTop() == 2 {
		optionsAt = 2
	} else {
		aim(vm, ls, &o, ls.Get(2))
	}

	option := options(ls, optionsAt, "an objective", "seconds", "progress")
	if value := option("seconds"); value != lua.LNil {
		seconds, ok := value.(lua.LNumber)
		if !ok || !(seconds >= 0) {
			ls.RaiseError("an objective's seconds must be a number from 0 up, not %s", shown(vm, ls, value))
		}
		countdown := time.Duration(min(float64(seconds), longestCountdown.Seconds()) * float64(time.Second))
		o.Deadline = max(wire.MillisOf(r.now+countdown), 1)
	}
	var progress *lua.LFunction
	switch value := option("progress").(type) {
	case *lua.LNilType:
	case *lua.LFunction:
		o.HasProgress, progress = true, value
	case lua.LNumber:
		o.HasProgress, o.Progress = true, progressOf(value)
	default:
		ls.RaiseError("an objective's progress must be a number from 0 to 1, or a function that returns one")
	}
	r.setObjective(o, progress)
	return 0
}

// aim points an objective at a sensor, a bubble or nothing.
func aim(vm *script.VM, ls *lua.LState, o *wire.Objective, target lua.LValue) {
	if stage, ok := script.As[*stage](target); ok {
		o.Bubble = stage.bubble.Name
		return
	}
	s, ok := script.As[*sensorState](target)
	if !ok {
		if target != lua.LNil {
			ls.RaiseError("an objective's target must be a sensor or a bubble, not %s", shown(vm, ls, target))
		}
		return
	}
	if at := s.where(); at != nil {
		s = at
	}
	o.Bubble, o.Kind, o.Sensor, o.Place = s.stage.bubble.Name, s.kind.Name, s.number, s.place
}

func progressOf(share lua.LNumber) uint16 {
	if !(share > 0) {
		return 0
	}
	return uint16(math.Round(min(float64(share), 1) * wire.FullProgress))
}

// measureProgress asks the objective's function, if it has one, how full the bar is.
func (r *run) measureProgress() error {
	b := &r.briefing
	if b.progress == nil {
		return nil
	}
	value, err := r.vm.Evaluate(b.progress)
	share, _ := value.(lua.LNumber)
	if progress := progressOf(share); progress != b.objective.Progress {
		b.objective.Progress, r.out.briefed = progress, true
	}
	return err
}

func luaDialogue(vm *script.VM, ls *lua.LState) int {
	runOf(vm).cue(wire.Cue{Text: checkText(vm, ls, 1, "a line of dialogue", wire.MaxText)})
	return 0
}

func luaEffect(vm *script.VM, ls *lua.LState) int {
	runOf(vm).cue(wire.Cue{Effect: true, Text: checkText(vm, ls, 1, "an effect's name", wire.MaxName)})
	return 0
}

func (r *run) cue(cue wire.Cue) {
	b := &r.briefing
	r.vm.Charge(commandCost + len(cue.Text)/4)
	b.cued++
	cue.Number, cue.At = b.cued, wire.MillisOf(r.now)
	b.cues = append(slices.Delete(b.cues, 0, max(len(b.cues)+1-wire.MaxCues, 0)), cue)
	r.out.briefed = true
}
