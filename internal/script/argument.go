package script

import (
	"cmp"
	"math"

	lua "github.com/yuin/gopher-lua"
)

// A goFunction takes its arguments from L, pushes its results and counts them.
type goFunction = func(vm *VM, L *lua.LState) int

type functions map[string]goFunction

func builtin(fn goFunction) *lua.LFunction {
	return &lua.LFunction{IsG: true, GFunction: func(L *lua.LState) int {
		vm := vmOf(L)
		vm.Charge(callCost)
		return fn(vm, L)
	}}
}

// closure makes a function for one VM. holds is what fn refers to, for the census.
func (vm *VM) closure(L *lua.LState, fn goFunction, holds ...lua.LValue) lua.LValue {
	vm.allocate(2*functionSize + len(holds)*upvalueSize)
	return L.NewClosure(builtin(fn).GFunction, holds...)
}

func push(L *lua.LState, values ...lua.LValue) int {
	for _, v := range values {
		L.Push(v)
	}
	return len(values)
}

// arguments is a view of a Go function's stack, good until the next push.
func arguments(L *lua.LState) []lua.LValue {
	s := stateOf(L)
	return s.reg.array[s.currentFrame.LocalBase:s.reg.top]
}

func (vm *VM) badArgument(L *lua.LState, n int, problem string) {
	kind, name := stateOf(L).currentFrame.callee()
	if kind == "method" {
		if n--; n == 0 {
			vm.raise("calling '%s' on bad self (%s)", name, problem)
		}
	}
	vm.raise("bad argument #%d to '%s' (%s)", n, cmp.Or(name, "?"), problem)
}

func (vm *VM) wrongType(L *lua.LState, n int, want lua.LValueType) {
	got := "no value"
	if n <= L.GetTop() {
		got = typeName(L.Get(n))
	}
	vm.badArgument(L, n, want.String()+" expected, got "+got)
}

func (vm *VM) checkAny(L *lua.LState, n int) lua.LValue {
	if n > L.GetTop() {
		vm.badArgument(L, n, "value expected")
	}
	return L.Get(n)
}

func (vm *VM) checkType(L *lua.LState, n int, want lua.LValueType) lua.LValue {
	v := L.Get(n)
	if v.Type() != want {
		vm.wrongType(L, n, want)
	}
	return v
}

func (vm *VM) checkTable(L *lua.LState) *lua.LTable {
	return vm.checkType(L, 1, lua.LTTable).(*lua.LTable)
}

func (vm *VM) checkNumber(L *lua.LState, n int) float64 {
	x, ok := vm.toNumber(L.Get(n))
	if !ok {
		vm.wrongType(L, n, lua.LTNumber)
	}
	return x
}

// checkInt clamps, because Go leaves a conversion out of range to the processor.
func (vm *VM) checkInt(L *lua.LState, n int) int {
	x := vm.checkNumber(L, n)
	if math.IsNaN(x) {
		return 0
	}
	return int(min(max(x, -math.MaxInt32), math.MaxInt32))
}

func (vm *VM) optInt(L *lua.LState, n, otherwise int) int {
	if L.Get(n) == lua.LNil {
		return otherwise
	}
	return vm.checkInt(L, n)
}

// CheckString returns argument n as text, as ".." would take it: a string, a
// number, or an object whose class has String. Anything else raises an error.
func (vm *VM) CheckString(L *lua.LState, n int) string {
	if !hasText(L.Get(n)) {
		vm.wrongType(L, n, lua.LTString)
	}
	return vm.text(L.Get(n))
}
