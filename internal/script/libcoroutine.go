package script

import lua "github.com/yuin/gopher-lua"

var coroutineFunctions = functions{
	"create": func(vm *VM, ls *lua.LState) int { return push(ls, vm.newCoroutine(ls, coroutineRole)) },
	"resume": coroutineResume, "running": coroutineRunning, "status": coroutineStatus,
	"wrap": coroutineWrap, "yield": coroutineYield,
}

func (vm *VM) newCoroutine(ls *lua.LState, r role) *thread {
	body := vm.checkType(ls, 1, lua.LTFunction)
	th := vm.acquire(ls, r)
	th.busy = false
	th.ls.Push(body) // the arguments of the first resume will follow it
	return th
}

func (vm *VM) checkCoroutine(ls *lua.LState) *thread {
	return vm.checkType(ls, 1, lua.LTThread).(*thread)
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
	case th.ls == nil:
		return "dead"
	case !th.busy:
		return "suspended"
	case th == vm.enclosingCoroutine():
		return "running"
	}
	return "normal"
}

func coroutineStatus(vm *VM, ls *lua.LState) int {
	return push(ls, lua.LString(vm.status(vm.checkCoroutine(ls))))
}

func coroutineRunning(vm *VM, ls *lua.LState) int {
	if th := vm.enclosingCoroutine(); th != nil {
		return push(ls, th)
	}
	return push(ls, lua.LNil)
}

func coroutineResume(vm *VM, ls *lua.LState) int {
	th := vm.checkCoroutine(ls)
	if status := vm.status(th); status != "suspended" {
		return push(ls, lua.LFalse, lua.LString("cannot resume "+status+" coroutine"))
	}
	ls.Remove(1)
	th.role = coroutineRole
	return vm.nest(ls, th)
}

func coroutineWrap(vm *VM, ls *lua.LState) int {
	th := vm.newCoroutine(ls, wrapRole)
	return push(ls, vm.closure(ls, func(vm *VM, ls *lua.LState) int {
		if status := vm.status(th); status != "suspended" {
			vm.raise("cannot resume %s coroutine", status)
		}
		th.role = wrapRole
		return vm.nest(ls, th)
	}, th))
}

func coroutineYield(vm *VM, ls *lua.LState) int {
	coroutine := vm.enclosingCoroutine()
	if coroutine == nil {
		vm.raise("attempt to yield from outside a coroutine: a task pauses with wait or sleep")
	}
	for th := vm.thread; th != coroutine.outer; th = th.outer {
		if !th.suspendable() {
			vm.raise("cannot yield inside a condition, %s", unsuspendable)
		}
	}
	return vm.suspend(ls, yielded)
}
