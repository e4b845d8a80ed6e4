package script

import (
	"fmt"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/internal/script/chunk"
)

// A thread is a Lua stack. Every task, pcall and coroutine has its own, so an
// error always ends a whole thread, and waiting suspends a chain of them.
type thread struct {
	vm    *VM
	ls    *lua.LState // nil once discarded
	state *state
	role  role

	outer   *thread    // while it runs: the thread that resumed it
	depth   int        // while it runs: how many are outside it
	inner   *thread    // while suspended: the pcall or coroutine it is waiting for
	wanted  int        // while suspended: how many results its call expects
	handler lua.LValue // of xpcall
	busy    bool       // a coroutine that has been resumed and has not yielded
	doomed  bool       // its wait has failed, with VM.failure
	slots   int        // of its stack, counted as allocated so far
}

// A role says what becomes of a thread's results.
type role uint8

const (
	taskRole role = iota
	pcallRole
	handlerRole // xpcall's handler, after an error
	coroutineRole
	wrapRole
)

// An outcome is why a thread stopped running.
type outcome uint8

const (
	returned outcome = iota
	failed           // see VM.failure and VM.halted
	waiting          // in wait or sleep
	yielded          // in coroutine.yield
)

const (
	initialSlots   = 24
	threadLoopName = "[thread]"
)

var (
	// template gives new threads their options. It never runs.
	template *lua.LState
	// threadLoop is at the bottom of every thread but the root. It calls what it
	// is resumed with and yields the results, for ever, so threads can be reused.
	threadLoop *lua.LFunction
	// switchTo is gopher-lua's coroutine.resume. Unlike LState.Resume, it
	// allocates nothing.
	switchTo lua.LGFunction
	idle     = &lua.LFunction{IsG: true, GFunction: func(*lua.LState) int { return 0 }}
)

func init() {
	ls := lua.NewState(lua.Options{SkipOpenLibs: true, RegistrySize: 128, CallStackSize: 8})
	lua.OpenCoroutine(ls)
	switchTo = ls.GetField(ls.Get(-1), "resume").(*lua.LFunction).GFunction

	const source = "local park = ... local function loop(f, ...) return loop(park(f(...))) end return loop"
	proto, _ := chunk.Compile(threadLoopName, []byte(source), nil)
	ls.Push(ls.NewFunctionFromProto(proto))
	ls.Push(ls.NewFunction(func(ls *lua.LState) int { return vmOf(ls).suspend(ls, returned) }))
	ls.Call(1, 1)
	threadLoop = ls.Get(-1).(*lua.LFunction)

	ls.Options = lua.Options{
		RegistrySize: initialSlots, RegistryGrowStep: initialSlots, RegistryMaxSize: MaxStack,
		CallStackSize: MaxCallDepth + 8, MinimizeStackMemory: true,
	}
	template = ls
}

// A thread is the context of its LState, which is how it gets to see every
// instruction (in Done) and how a function finds its VM.

func (*thread) Deadline() (time.Time, bool) { return time.Time{}, false }
func (*thread) Err() error                  { return nil }
func (*thread) Value(any) any               { return nil }

func vmOf(ls *lua.LState) *VM { return ls.Context().(*thread).vm }

// A coroutine is its thread, as a Lua value.

func (*thread) Type() lua.LValueType { return lua.LTThread }
func (*thread) String() string       { return "thread" }

func (vm *VM) newThread() *thread {
	ls, _ := template.NewThread()
	th := &thread{vm: vm, ls: ls, state: stateOf(ls), slots: initialSlots}
	ls.G, ls.Env, ls.Panic = &vm.shared, vm.globals, raised
	ls.SetContext(th)
	// One kept number would otherwise keep its whole block, uncounted.
	th.state.alloc.size, th.state.alloc.fptrs = 1, nil
	return th
}

func (vm *VM) newRoot() {
	vm.root = vm.newThread()
	vm.thread = vm.root
	vm.shared.MainThread, vm.shared.CurrentThread = vm.root.ls, vm.root.ls
}

// acquire returns a thread to be resumed with a function and its arguments.
func (vm *VM) acquire(ls *lua.LState, r role) *thread {
	th := vm.spare
	if vm.spare = nil; th == nil {
		vm.Charge(threadCost)
		vm.allocate(threadSize + initialSlots*slotSize)
		th = vm.newThread()
		outer := vm.thread
		th.outer, vm.thread = outer, th
		_, _, _ = ls.Resume(th.ls, threadLoop, idle) // can fail only on the budget
		th.outer, vm.thread = nil, outer
		if vm.halted() {
			vm.unwind()
		}
		th.ls.Panic = raised
	}
	th.role = r
	return th
}

// release keeps a thread that has returned, unless its stack has grown large.
func (vm *VM) release(th *thread) {
	if vm.spare != nil || th.slots > 8*initialSlots {
		th.discard()
		return
	}
	reg := th.state.reg
	for i := range reg.top - 1 { // all but the pending call of the loop itself
		reg.array[i] = lua.LNil
	}
	th.handler, vm.spare = nil, th
}

// discard ends a thread that is not running, and those it waits for.
func (th *thread) discard() {
	for th != nil && th.ls != nil {
		th.closeUpvalues()
		th.state.reg.array, th.state.reg.top = nil, 0
		inner := th.inner
		*th = thread{}
		th = inner
	}
}

func (th *thread) closeUpvalues() {
	for u := th.state.uvcache; u != nil; u = u.next {
		u.value, u.closed = u.reg.array[u.index], true
	}
	th.state.uvcache = nil
}

// suspend is what a Go function returns to stop its thread. The values on its
// stack go to whoever resumed the thread.
func (vm *VM) suspend(ls *lua.LState, why outcome) int {
	vm.signal, vm.thread.wanted = why, stateOf(ls).currentFrame.NRet
	return -1
}

// resume runs th with the values on ls's stack, and leaves in their place what th
// returns or yields. A thread that fails is discarded.
func (vm *VM) resume(ls *lua.LState, th *thread) outcome {
	outer := vm.thread
	th.outer, th.depth, vm.thread = outer, outer.depth+1, th
	result := returned
	if inner := th.inner; inner != nil {
		th.inner = nil
		result = vm.runInner(ls, inner)
	}
	if result == returned {
		result = vm.proceed(ls, th)
	}
	th.outer, vm.thread = nil, outer
	if result == failed {
		th.discard()
	}
	return result
}

func (vm *VM) proceed(ls *lua.LState, th *thread) outcome {
	if th.doomed {
		return failed
	}
	vm.fuel -= resumeCost + ls.GetTop() // checked at th's next instruction
	if th.wanted != lua.MultRet {
		ls.SetTop(th.wanted)
	}
	ls.Insert(th.ls, 1)
	switchTo(ls)
	ok := ls.Get(2) == lua.LTrue
	ls.Remove(1)
	ls.Remove(1)
	if ok {
		vm.fuel -= ls.GetTop()
		return vm.signal
	}
	if vm.failure == nil && !vm.halted() {
		vm.crashed(ls.Get(1).String())
	}
	return failed
}

// runInner resumes a pcall or coroutine for the current thread. If it reports
// returned, ls's stack holds what the call that started it evaluates to.
func (vm *VM) runInner(ls *lua.LState, th *thread) outcome {
	r, handler := th.role, th.handler
	result := vm.resume(ls, th)
	coroutine := r == coroutineRole || r == wrapRole
	switch {
	case result == waiting, result == yielded && !coroutine:
		vm.thread.inner = th
		return result
	case result == failed && (vm.halted() || r == wrapRole):
		return failed
	case result == failed:
		return vm.catch(ls, handler)
	case result == yielded:
		th.busy = false
	case coroutine:
		th.discard() // the script may still hold it
	default:
		vm.release(th)
	}
	if r != wrapRole {
		ls.Insert(lua.LBool(r != handlerRole), 1)
	}
	return returned
}

// catch turns the pending failure into the results of a pcall.
func (vm *VM) catch(ls *lua.LState, handler lua.LValue) outcome {
	value := vm.failure.value
	vm.failure = nil
	ls.SetTop(0)
	if handler == nil {
		push(ls, lua.LFalse, value)
		return returned
	}
	push(ls, handler, value)
	return vm.runInner(ls, vm.acquire(ls, handlerRole))
}

// nest is the body of pcall and coroutine.resume.
func (vm *VM) nest(ls *lua.LState, th *thread) int {
	if vm.thread.depth >= MaxNesting {
		vm.raise("stack overflow: more than %d pcalls and coroutines inside one another", MaxNesting)
	}
	th.busy = true
	result := vm.runInner(ls, th)
	switch result {
	case returned:
		return ls.GetTop()
	case failed:
		vm.unwind()
	}
	return vm.suspend(ls, result)
}

// suspendable reports whether every call on the thread was made by a plain Lua
// call. Any other has a Go function in the middle, which cannot be put aside.
func (th *thread) suspendable() bool {
	f := th.state.currentFrame
	if th == th.vm.root {
		return f == nil
	}
	th.vm.Charge(f.Idx / valuesMoved)
	for f = f.Parent; f != nil; f = f.Parent {
		if !f.calling() {
			return false
		}
	}
	return true
}

// protect runs work on the root thread, and reports whether it finished.
func (vm *VM) protect(work func()) (ok bool) {
	defer func() {
		if ok {
			return
		}
		if cause := recover(); cause != any(unwinding) {
			vm.crashed(fmt.Sprint(cause))
		}
		vm.root.discard()
		vm.newRoot()
		vm.fuel -= threadCost
	}()
	work()
	return true
}

// call returns the first result of fn, which may not wait.
func (vm *VM) call(ls *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	vm.Charge(callCost)
	ls.Push(fn)
	ls.Call(push(ls, args...), 1)
	result := ls.Get(-1)
	ls.Pop(1)
	return result
}
