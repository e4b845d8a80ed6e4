package script

import (
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

var baseFunctions = functions{
	"assert": baseAssert, "error": baseError, "pcall": basePcall, "xpcall": baseXpcall,
	"getmetatable": baseGetmetatable, "setmetatable": baseSetmetatable,
	"print": basePrint, "require": baseRequire, "select": baseSelect,
	"tonumber": baseTonumber, "unpack": baseUnpack,
	"now": taskNow, "sleep": taskSleep, "task": taskStart, "wait": taskWait,

	"ipairs": func(vm *VM, L *lua.LState) int { return push(L, nextItem, vm.checkTable(L), Number(0)) },
	"pairs":  func(vm *VM, L *lua.LState) int { return push(L, nextFunction, vm.checkTable(L), lua.LNil) },
	"rawequal": func(vm *VM, L *lua.LState) int {
		a, b := vm.checkAny(L, 1), vm.checkAny(L, 2)
		vm.meterComparison(a, b)
		return push(L, lua.LBool(a == b))
	},
	"rawget": func(vm *VM, L *lua.LState) int { return push(L, vm.rawGet(vm.checkTable(L), vm.checkAny(L, 2))) },
	"rawset": func(vm *VM, L *lua.LState) int {
		vm.rawSet(vm.checkTable(L), vm.checkAny(L, 2), vm.checkAny(L, 3))
		return push(L, L.Get(1))
	},
	"tostring": func(vm *VM, L *lua.LState) int {
		if s, ok := L.Get(1).(lua.LString); ok {
			return push(L, s)
		}
		return push(L, vm.newString(vm.ToString(L, vm.checkAny(L, 1))))
	},
	"type": func(vm *VM, L *lua.LState) int { return push(L, lua.LString(vm.checkAny(L, 1).Type().String())) },
}

var nextFunction = builtin(func(vm *VM, L *lua.LState) int {
	k, v := vm.next(vm.checkTable(L), L.Get(2))
	if k == lua.LNil {
		return push(L, k)
	}
	return push(L, k, v)
})

var nextItem = builtin(func(vm *VM, L *lua.LState) int {
	i := vm.checkInt(L, 2) + 1
	if v := vm.item(vm.checkTable(L), i); v != lua.LNil {
		return push(L, Number(i), v)
	}
	return 0
})

func baseAssert(vm *VM, L *lua.LState) int {
	switch {
	case lua.LVAsBool(vm.checkAny(L, 1)):
	case L.Get(2) == lua.LNil:
		vm.raise("assertion failed!")
	default:
		vm.throw(L.Get(2))
	}
	return L.GetTop()
}

func baseError(vm *VM, L *lua.LState) int {
	value, level := L.Get(1), vm.optInt(L, 2, 1)
	// In pcall(error, "x") no line of the script is calling.
	if caller := stateOf(L).currentFrame.Parent; level > 0 && lua.LVCanConvToString(value) && caller != nil && caller.Fn != threadLoop {
		value = vm.join([]lua.LValue{lua.LString(vm.caller(level).String()), value}, ": ")
	}
	vm.throw(value)
	return 0
}

func basePcall(vm *VM, L *lua.LState) int {
	vm.checkAny(L, 1)
	return vm.nest(L, vm.acquire(L, pcallRole))
}

func baseXpcall(vm *VM, L *lua.LState) int {
	handler := vm.checkType(L, 2, lua.LTFunction)
	th := vm.acquire(L, pcallRole)
	th.handler = handler
	L.Remove(2)
	return vm.nest(L, th)
}

func baseGetmetatable(vm *VM, L *lua.LState) int {
	switch v := vm.checkAny(L, 1).(type) {
	case *lua.LTable:
		if shown := metamethod(v, "__metatable"); shown != lua.LNil {
			return push(L, shown)
		}
		return push(L, v.Metatable)
	case lua.LString, *lua.LUserData:
		return push(L, lua.LString(typeName(v)))
	}
	return push(L, lua.LNil)
}

func baseSetmetatable(vm *VM, L *lua.LState) int {
	t, meta := vm.checkTable(L), vm.checkAny(L, 2)
	if meta != lua.LNil {
		vm.checkType(L, 2, lua.LTTable)
	}
	if metamethod(t, "__metatable") != lua.LNil {
		vm.raise("cannot change a protected metatable")
	}
	t.Metatable = meta
	return push(L, t)
}

func basePrint(vm *VM, L *lua.LState) int {
	var line []byte
	for i := 1; i <= L.GetTop() && len(line) <= MaxText; i++ {
		if i > 1 {
			line = append(line, '\t')
		}
		text := vm.ToString(L, L.Get(i))
		line = append(line, text[:min(len(text), MaxText+1)]...)
	}
	vm.Charge(printCost + L.GetTop() + len(line)/bytesScanned)
	if vm.options.Print != nil {
		vm.options.Print(clip(string(line)))
	}
	return 0
}

func baseSelect(vm *VM, L *lua.LState) int {
	count := L.GetTop() - 1
	if L.Get(1) == lua.LString("#") {
		return push(L, Number(count))
	}
	n := vm.checkInt(L, 1)
	if n < 0 {
		n += count + 1
	}
	if n < 1 {
		vm.badArgument(L, 1, "index out of range")
	}
	return max(count-n+1, 0)
}

func baseTonumber(vm *VM, L *lua.LState) int {
	base := vm.optInt(L, 2, 10)
	if base == 10 {
		if n, ok := vm.toNumber(vm.checkAny(L, 1)); ok {
			return push(L, Number(n))
		}
		return push(L, lua.LNil)
	}
	if base < 2 || base > 36 {
		vm.badArgument(L, 2, "base out of range")
	}
	text := vm.CheckString(L, 1)
	vm.Charge(formatCost + len(text)/valuesMoved)
	if text = strings.Trim(text, " \t\n\v\f\r"); base == 16 {
		text = strings.TrimPrefix(strings.TrimPrefix(text, "0x"), "0X")
	}
	if n, err := strconv.ParseInt(text, base, 64); err == nil {
		return push(L, Number(float64(n)))
	}
	return push(L, lua.LNil)
}

func baseUnpack(vm *VM, L *lua.LState) int {
	t := vm.checkTable(L)
	first, last := vm.optInt(L, 2, 1), vm.optInt(L, 3, t.Len())
	return vm.results(L, first, last, func(i int) lua.LValue { return vm.item(t, i) })
}

func (vm *VM) results(L *lua.LState, first, last int, value func(i int) lua.LValue) int {
	n := max(last-first+1, 0)
	if n > MaxResults {
		vm.raise("too many results: at most %d at once", MaxResults)
	}
	vm.Charge(n / 2)
	for i := range n {
		L.Push(value(first + i))
		vm.thread.meterStack()
	}
	return n
}
