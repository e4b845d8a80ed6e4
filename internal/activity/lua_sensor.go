package activity

import (
	"fmt"
	"maps"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"golang.org/x/text/unicode/norm"

	"github.com/orrery/orrery/internal/script"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// commandCost is what a sensor's command is charged, in instructions.
const commandCost = 20

func luaBubble(vm *script.VM, L *lua.LState) int {
	r := runOf(vm)
	name := norm.NFC.String(checkText(vm, L, 1, "a bubble's name", wire.MaxName))
	bubble := r.edition.Bubbles[name]
	if bubble == nil {
		noSuch(L, "the game", "bubble", name, slices.Sorted(maps.Keys(r.edition.Bubbles)))
	}
	L.Push(r.bubbleObject(r.stage(bubble)))
	return 1
}

func (r *run) bubbleObject(s *stage) lua.LValue {
	if s.object == nil {
		s.object = r.vm.Object(bubbleClass, s)
	}
	return s.object
}

func indexBubble(vm *script.VM, L *lua.LState, self any, key string) lua.LValue {
	r, s := runOf(vm), self.(*stage)
	switch k := r.kinds.byName[key]; {
	case key == "name":
		return lua.LString(s.bubble.Name)
	case key == "host":
		return r.playerObject(s.host)
	case k != nil && key != "team":
		return k.declare
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(r.kinds.byName)), func(name string) bool { return name == "team" })
	return noSuch(L, "a bubble", "sensor kind or field", key, append(names, "name", "host"))
}

// luaDeclare is bubble:KIND(where, options), where being a place, another sensor, or absent.
func (k *kind) luaDeclare(vm *script.VM, L *lua.LState) int {
	r, stage := runOf(vm), script.Self[*stage](L, 1)
	if !r.declaring {
		L.RaiseError("declare this %s at the top of the file, before main runs", k.Name)
	}
	if r.declared == MaxSensors {
		L.RaiseError("a script may declare at most %d sensors", MaxSensors)
	}

	draft := sensorState{stage: stage, kind: k, auth: k.Auth.New()}
	next := 3
	switch {
	case k.AtPlace:
		draft.place = stage.checkPlace(vm, L, L.Get(2))
	case k.On != nil:
		parent, ok := script.As[*sensorState](L.Get(2))
		if !ok || parent.kind.Sensor != k.On || parent.stage != stage {
			L.RaiseError("a %s is declared on a %s of the same bubble", k.Name, k.On.Name)
		}
		draft.on = parent
	default:
		next = 2
	}
	r.setOptions(L, &draft, next)

	r.declared++
	s := stage.add(k)
	s.place, s.on, s.given = draft.place, draft.on, draft.given
	copy(s.auth, draft.auth)
	s.declared.File, s.declared.Line = vm.Where()
	s.object = vm.Object(sensorClass, s)
	L.Push(s.object)
	return 1
}

// MaxSensors is how many sensors a script may declare. Each bubble also has one for the team.
const MaxSensors = wire.MaxSensors - 24

func (r *run) setOptions(L *lua.LState, s *sensorState, argument int) {
	var names []string
	for _, field := range s.kind.Auth.Fields {
		if field.Option {
			names = append(names, field.Name)
		}
	}
	option := options(L, argument, "a "+s.kind.Name, names...)
	for _, name := range names {
		if value := option(name); value != lua.LNil {
			r.write(L, s, s.kind.Auth.Field(name), s.auth, value)
		}
	}
}

// checkPlace returns the place that a value names: by its name, or as the place of a sensor.
func (s *stage) checkPlace(vm *script.VM, L *lua.LState, value lua.LValue) schema.Place {
	if at, ok := script.As[*sensorState](value); ok && at.stage == s && at.where() != nil {
		return at.where().place
	}
	name, ok := value.(lua.LString)
	if !ok {
		L.RaiseError("expected the name of a place in %q, and got %s", s.bubble.Name, vm.ToString(L, value))
	}
	places := s.bubble.Level.Places
	vm.Charge((len(name) + len(places)) / 8)
	index, ok := s.bubble.Find(string(name))
	if !ok {
		names := make([]string, len(places))
		for i, place := range places {
			names[i] = place.Name
		}
		vm.Charge(100 * len(places))
		noSuch(L, fmt.Sprintf("map %q", s.bubble.Name), "object", string(name), slices.Compact(slices.Sorted(slices.Values(names))))
	}
	return schema.Place(index + 1)
}

// where returns the sensor that gives s its place, or nil if it has none.
func (s *sensorState) where() *sensorState {
	for s != nil && s.place == 0 {
		s = s.on
	}
	return s
}

func (s *sensorState) String() string {
	if at := s.where(); at != nil {
		return fmt.Sprintf("%s %q", s.kind.Name, s.stage.placeName(at.place))
	}
	return s.kind.Name
}

func indexSensor(vm *script.VM, L *lua.LState, self any, key string) lua.LValue {
	s := self.(*sensorState)
	m, ok := s.kind.members[key]
	switch {
	case !ok:
		return noSuch(L, "a "+s.kind.Name, "field or method", key, slices.Sorted(maps.Keys(s.kind.members)))
	case m.method != nil:
		return m.method
	case m.field.Type == schema.Text:
		return lua.LString(m.field.Text(m.record(s)))
	}
	return runOf(vm).read(s, m.field, m.field.Get(m.record(s)))
}

func (r *run) readList(L *lua.LState, s *sensorState, m sensorMember) lua.LValue {
	record := m.record(s)
	r.vm.Charge(commandCost + m.field.Len(record))
	list := L.CreateTable(m.field.Len(record), 0)
	for i := range m.field.Len(record) {
		if value := r.read(s, m.field, m.field.At(record, i)); value != lua.LNil {
			list.Append(value)
		}
	}
	return list
}

func (r *run) command(L *lua.LState, s *sensorState, command *schema.Command) {
	r.vm.Charge(commandCost + len(s.kind.attached)*len(s.stage.sensors)/8)
	var params []byte
	if command.Params.Size > 0 {
		params = command.Params.New()
	}
	for i := range command.Params.Fields {
		r.write(L, s, &command.Params.Fields[i], params, L.Get(i+2))
	}
	command.Run(s.auth, s.sense, params)
	r.touch(s, command.Resets)
}
