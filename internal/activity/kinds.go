package activity

import (
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/internal/script"
	"github.com/orrery/orrery/schema"
)

// kinds is the Lua face of a schema's sensors. No kind has code of its own here:
// its constructor, fields and methods all follow from its declaration.
type kinds struct{ byName map[string]*kind }

type kind struct {
	*schema.Sensor
	declare  lua.LValue
	members  map[string]sensorMember
	attached []*kind
}

// sensorMember is a field to read, or else a method.
type sensorMember struct {
	field  *schema.Field
	sensed bool
	method lua.LValue
}

var kindsBySchema sync.Map // *schema.Schema → *kinds, shared by every run

func kindsOf(s *schema.Schema) *kinds {
	if known, ok := kindsBySchema.Load(s); ok {
		return known.(*kinds)
	}
	all := &kinds{byName: map[string]*kind{}}
	for _, declared := range s.Sensors {
		all.byName[declared.Name] = newKind(declared)
	}
	for _, declared := range s.Sensors {
		if k := all.byName[declared.Name]; k.On != nil {
			parent := all.byName[k.On.Name]
			parent.attached = append(parent.attached, k)
		}
	}
	known, _ := kindsBySchema.LoadOrStore(s, all)
	return known.(*kinds)
}

func newKind(declared *schema.Sensor) *kind {
	k := &kind{Sensor: declared, members: map[string]sensorMember{}}
	k.declare = script.Func(k.luaDeclare)
	for _, table := range []*schema.Table{k.Auth, k.Sense} {
		for i := range table.Fields {
			m := sensorMember{field: &table.Fields[i], sensed: table == k.Sense}
			if m.field.List {
				m.method = script.Func(func(vm *script.VM, ls *lua.LState) int {
					ls.Push(runOf(vm).readList(ls, k.self(ls), m))
					return 1
				})
			}
			k.members[m.field.Name] = m
		}
	}
	for i := range k.Commands {
		command := &k.Commands[i]
		k.members[command.Name] = sensorMember{method: script.Func(func(vm *script.VM, ls *lua.LState) int {
			runOf(vm).command(ls, k.self(ls), command)
			return 0
		})}
	}
	return k
}

// self returns the sensor that a method of this kind was called on.
func (k *kind) self(ls *lua.LState) *sensorState {
	s := script.Self[*sensorState](ls, 1)
	if s.kind != k {
		ls.RaiseError("this is a method of a %s, and was called on a %s", k.Name, s.kind.Name)
	}
	return s
}

func (m sensorMember) record(s *sensorState) []byte {
	if m.sensed {
		return s.sense
	}
	return s.auth
}
