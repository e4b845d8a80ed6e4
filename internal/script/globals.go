package script

import (
	"maps"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// Globals are names that every VM of a host starts with. The map is shared, not
// copied, and must not change. Its values may be functions from Func, plain
// values, or tables of those under string keys: a VM copies such a table when it
// first uses it, so that what one script adds no other sees.
type Globals map[string]lua.LValue

var (
	standard      Globals
	stringLibrary *lua.LTable
)

func init() {
	stringLibrary = stringFunctions.table()
	mathLibrary := mathFunctions.table()
	mathLibrary.RawSetString("huge", lua.LNumber(math.Inf(1)))
	mathLibrary.RawSetString("pi", lua.LNumber(math.Pi))
	standard = Globals{
		"_VERSION": lua.LString(lua.LuaVersion), "next": nextFunction,
		"coroutine": coroutineFunctions.table(), "math": mathLibrary,
		"string": stringLibrary, "table": tableFunctions.table(),
	}
	for name, fn := range baseFunctions {
		standard[name] = builtin(fn)
	}
}

func (fs functions) table() *lua.LTable {
	t := newTable()
	for _, name := range slices.Sorted(maps.Keys(fs)) {
		t.RawSetString(name, builtin(fs[name]))
	}
	return t
}

// Builtin reports whether every script has a global of this name.
func Builtin(name string) bool { return name == "_G" || standard[name] != nil }

// SetGlobal sets a global of this VM alone.
func (vm *VM) SetGlobal(name string, v lua.LValue) {
	if v == lua.LNil {
		vm.ownAll()
	}
	vm.rawSet(vm.globals, lua.LString(name), v)
}

func (vm *VM) setGlobal(ls *lua.LState, name, v lua.LValue) {
	if v == lua.LNil && !vm.ownsAll && vm.sharedGlobal(name) != lua.LNil {
		vm.ownAll() // or the shared one would show through
	}
	vm.assign(ls, vm.globals, name, v, -1)
}

// sharedGlobal finds a global that the VM has no copy of.
func (vm *VM) sharedGlobal(key lua.LValue) lua.LValue {
	name, ok := key.(lua.LString)
	if !ok || vm.ownsAll {
		return lua.LNil
	}
	vm.Charge(1)
	v, ok := vm.options.Globals[string(name)]
	if !ok {
		v = standard[string(name)]
	}
	switch shared := v.(type) {
	case nil:
		if name != "_G" {
			return lua.LNil
		}
		vm.ownAll()
		return vm.globals
	case *lua.LTable:
		own := newTable()
		for _, k := range tableOf(shared).keys {
			vm.rawSet(own, k, shared.RawGetH(k))
		}
		if shared == stringLibrary {
			vm.strings = own
		}
		vm.rawSet(vm.globals, key, own)
		return own
	}
	return v
}

// ownAll copies every shared global, for a script that handles _G as a table.
func (vm *VM) ownAll() {
	if vm.ownsAll {
		return
	}
	for _, name := range vm.globalNames() {
		if key := lua.LString(name); vm.globals.RawGetString(name) == lua.LNil {
			vm.rawSet(vm.globals, key, vm.sharedGlobal(key))
		}
	}
	if vm.globals.RawGetString("_G") == lua.LNil {
		vm.rawSet(vm.globals, lua.LString("_G"), vm.globals)
	}
	vm.ownsAll = true
}

func (vm *VM) globalNames() []string {
	names := slices.Collect(maps.Keys(tableOf(vm.globals).strdict))
	names = slices.AppendSeq(names, maps.Keys(vm.options.Globals))
	names = slices.AppendSeq(names, maps.Keys(standard))
	slices.Sort(names)
	return slices.Compact(names)
}
