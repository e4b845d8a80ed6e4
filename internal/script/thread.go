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
	L     *lua.LState // nil once discarded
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
	L := lua.NewState(lua.Options{SkipOpenLibs: true, RegistrySize: 128, CallStackSize: 8})
	lua.OpenCoroutine(L)
	switchTo = L.GetField(L.Get(-1), "resume").(*lua.LFunction).GFunction

	const source = "local park = ... local function loop(f, ...) return loop(park(f(...))) end return loop"
	proto, _ := chunk.Compile(threadLoopName, []byte(source), nil)
	L.Push(L.NewFunctionFromProto(proto))
	L.Push(L.NewFunction(func(L *lua.LState) int { return vmOf(L).suspend(L, returned) }))
	L.Call(1, 1)
	threadLoop = L.Get(-1).(*lua.LFunction)

	L.Options = lua.Options{
		RegistrySize: initialSlots, RegistryGrowStep: initialSlots, RegistryMaxSize: MaxStack,
		CallStackSize: MaxCallDepth + 8, MinimizeStackMemory: true,
	}
	template = L
}

// A thread is the context of its LState, which is how it gets to see every
// instruction (in Done) and how a function finds its VM.

func (*thread) Deadline() (time.Time, bool) { return time.Time{}, false }
func (*thread) Err() error                  { return nil }
func (*thread) Value(any) any               { return nil }

func vmOf(L *lua.LState) *VM { return L.Context().(*thread).vm }

// A coroutine is its thread, as a Lua value.

func (*thread) Type() lua.LValueType { return lua.LTThread }
func (*thread) String() string       { return "thread" }

func (vm *VM) newThread() *thread {
	L, _ := template.NewThread()
	th := &thread{vm: vm, L: L, state: stateOf(L), slots: initialSlots}
	L.G, L.Env, L.Panic = &vm.shared, vm.globals, raised
	L.SetContext(th)
	// One kept number would otherwise keep its whole block, uncounted.
	*th.state.alloc = allocator{size: 1}
	return th
}

func (vm *VM) newRoot() {
	vm.root = vm.newThread()
	vm.thread = vm.root
	vm.shared.MainThread, vm.shared.CurrentThread = vm.root.L, vm.root.L
}

// acquire returns a thread to be resumed with a function and its arguments.
func (vm *VM) acquire(L *lua.LState, r role) *thread {
	th := vm.spare
	if vm.spare = nil; th == nil {
		vm.Charge(threadCost)
		vm.allocate(threadSize + initialSlots*slotSize)
		th = vm.newThread()
		outer := vm.thread
		th.outer, vm.thread = outer, th
		_, _, _ = L.Resume(th.L, threadLoop, idle) // can fail only on the budget
		th.outer, vm.thread = nil, outer
		if vm.halted() {
			vm.unwind()
		}
		th.L.Panic = raised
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
	for th != nil && th.L != nil {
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
func (vm *VM) suspend(L *lua.LState, why outcome) int {
	vm.signal, vm.thread.wanted = why, stateOf(L).currentFrame.NRet
	return -1
}

// resume runs th with the values on L's stack, and leaves in their place what th
// returns or yields. A thread that fails is discarded.
func (vm *VM) resume(L *lua.LState, th *thread) outcome {
	outer := vm.thread
	th.outer, th.depth, vm.thread = outer, outer.depth+1, th
	result := returned
	if inner := th.inner; inner != nil {
		th.inner = nil
		result = vm.runInner(L, inner)
	}
	if result == returned {
		result = vm.proceed(L, th)
	}
	th.outer, vm.thread = nil, outer
	if result == failed {
		th.discard()
	}
	return result
}

func (vm *VM) proceed(L *lua.LState, th *thread) outcome {
	if th.doomed {
		return failed
	}
	vm.fuel -= resumeCost + L.GetTop() // checked at th's next instruction
	if th.wanted != lua.MultRet {
		L.SetTop(th.wanted)
	}
	L.Insert(th.L, 1)
	switchTo(L)
	ok := L.Get(2) == lua.LTrue
	L.Remove(1)
	L.Remove(1)
	if ok {
		vm.fuel -= L.GetTop()
		return vm.signal
	}
	if vm.failure == nil && !vm.halted() {
		vm.crashed(L.Get(1).String())
	}
	return failed
}

// runInner resumes a pcall or coroutine for the current thread. If it reports
// returned, L's stack holds what the call that started it evaluates to.
func (vm *VM) runInner(L *lua.LState, th *thread) outcome {
	r, handler := th.role, th.handler
	result := vm.resume(L, th)
	coroutine := r == coroutineRole || r == wrapRole
	switch {
	case result == waiting, result == yielded && !coroutine:
		vm.thread.inner = th
		return result
	case result == failed && (vm.halted() || r == wrapRole):
		return failed
	case result == failed:
		return vm.catch(L, handler)
	case result == yielded:
		th.busy = false
	case coroutine:
		th.discard() // the script may still hold it
	default:
		vm.release(th)
	}
	if r != wrapRole {
		L.Insert(lua.LBool(r != handlerRole), 1)
	}
	return returned
}

// catch turns the pending failure into the results of a pcall.
func (vm *VM) catch(L *lua.LState, handler lua.LValue) outcome {
	value := vm.failure.value
	vm.failure = nil
	L.SetTop(0)
	if handler == nil {
		push(L, lua.LFalse, value)
		return returned
	}
	push(L, handler, value)
	return vm.runInner(L, vm.acquire(L, handlerRole))
}

// nest is the body of pcall and coroutine.resume.
func (vm *VM) nest(L *lua.LState, th *thread) int {
	if vm.thread.depth >= MaxNesting {
		vm.raise("stack overflow: more than %d pcalls and coroutines inside one another", MaxNesting)
	}
	th.busy = true
	result := vm.runInner(L, th)
	switch result {
	case returned:
		return L.GetTop()
	case failed:
		vm.unwind()
	}
	return vm.suspend(L, result)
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
func (vm *VM) call(L *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	vm.Charge(callCost)
	L.Push(fn)
	L.Call(push(L, args...), 1)
	result := L.Get(-1)
	L.Pop(1)
	return result
}
