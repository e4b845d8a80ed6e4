package script

import lua "github.com/yuin/gopher-lua"

// Evaluate calls fn between runs, as a condition is called: it may not wait. It
// spends what the last Run left of the budget, and an error ends the script.
func (vm *VM) Evaluate(fn *lua.LFunction) (result lua.LValue, err error) {
	result = lua.LNil
	left := vm.fuel
	if !vm.over() {
		vm.enter(func() {
			vm.fuel = left
			vm.conditions++
			defer func() { vm.conditions-- }()
			result = vm.call(vm.root.ls, fn)
		})
	}
	return result, vm.err
}
