package script

import lua "github.com/yuin/gopher-lua"

var coroutineFunctions = functions{
	"create": func(vm *VM, L *lua.LState) int { return push(L, vm.newCoroutine(L, coroutineRole)) },
	"resume": coroutineResume, "running": coroutineRunning, "status": coroutineStatus,
	"wrap": coroutineWrap, "yield": coroutineYield,
}

func (vm *VM) newCoroutine(L *lua.LState, r role) *thread {
	body := vm.checkType(L, 1, lua.LTFunction)
	th := vm.acquire(L, r)
	th.busy = false
	th.L.Push(body) // the arguments of the first resume will follow it
	return th
}

func (vm *VM) checkCoroutine(L *lua.LState) *thread {
	return vm.checkType(L, 1, lua.LTThread).(*thread)
}

// enclosingCoroutine is the innermost one that is running, or nil.
func (vm *VM) enclosingCoroutine() *thread {
	th := vm.thread
	for th != nil && th.role != coroutineRole && th.role != wrapRole {
		th = th.outer
	}
	return th
}

func (vm *VM) status(th *thread) string {
	switch {
	case th.L == nil:
		return "dead"
	case !th.busy:
		return "suspended"
	case th == vm.enclosingCoroutine():
		return "running"
	}
	return "normal"
}

func coroutineStatus(vm *VM, L *lua.LState) int {
	return push(L, lua.LString(vm.status(vm.checkCoroutine(L))))
}

func coroutineRunning(vm *VM, L *lua.LState) int {
	if th := vm.enclosingCoroutine(); th != nil {
		return push(L, th)
	}
	return push(L, lua.LNil)
}

func coroutineResume(vm *VM, L *lua.LState) int {
	th := vm.checkCoroutine(L)
	if status := vm.status(th); status != "suspended" {
		return push(L, lua.LFalse, lua.LString("cannot resume "+status+" coroutine"))
	}
	L.Remove(1)
	th.role = coroutineRole
	return vm.nest(L, th)
}

func coroutineWrap(vm *VM, L *lua.LState) int {
	th := vm.newCoroutine(L, wrapRole)
	return push(L, vm.closure(L, func(vm *VM, L *lua.LState) int {
		if status := vm.status(th); status != "suspended" {
			vm.raise("cannot resume %s coroutine", status)
		}
		th.role = wrapRole
		return vm.nest(L, th)
	}, th))
}

func coroutineYield(vm *VM, L *lua.LState) int {
	coroutine := vm.enclosingCoroutine()
	if coroutine == nil {
		vm.raise("attempt to yield from outside a coroutine: a task pauses with wait or sleep")
	}
	for th := vm.thread; th != coroutine.outer; th = th.outer {
		if !th.suspendable() {
			vm.raise("cannot yield inside a condition, %s", unsuspendable)
		}
	}
	return vm.suspend(L, yielded)
}
