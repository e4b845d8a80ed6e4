package script

import (
	"math"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/internal/script/chunk"
	"github.com/orrery/orrery/internal/script/exact"
)

func metamethod(v lua.LValue, event string) lua.LValue {
	if t, ok := v.(*lua.LTable); ok {
		if meta, ok := t.Metatable.(*lua.LTable); ok {
			return meta.RawGetString(event)
		}
	}
	return lua.LNil
}

func eitherMetamethod(a, b lua.LValue, event string) lua.LValue {
	if handler := metamethod(a, event); handler != lua.LNil {
		return handler
	}
	return metamethod(b, event)
}

// index evaluates v[key]. register is as for misuse.
func (vm *VM) index(ls *lua.LState, v, key lua.LValue, register int) lua.LValue {
	for range MaxIndexChain {
		switch t := v.(type) {
		case *lua.LTable:
			found := vm.rawGet(t, key)
			if found == lua.LNil && t == vm.globals {
				found = vm.sharedGlobal(key)
			}
			if found != lua.LNil {
				return found
			}
			if v = metamethod(t, "__index"); v == lua.LNil {
				return v
			}
			if v.Type() == lua.LTFunction {
				return vm.call(ls, v, t, key)
			}
		case lua.LString:
			v = vm.strings
		default:
			if o := objectOf(v); o != nil {
				return vm.field(ls, o, key)
			}
			vm.misuse("index", v, register)
		}
		register = -1
		vm.Charge(2)
	}
	vm.raise("more than %d __index tables behind one another", MaxIndexChain)
	return nil
}

// assign carries out v[key] = value.
func (vm *VM) assign(ls *lua.LState, v, key, value lua.LValue, register int) {
	for range MaxIndexChain {
		t, ok := v.(*lua.LTable)
		if !ok {
			if o := objectOf(v); o != nil {
				vm.raise("cannot assign to '%s': the fields of a %s are read-only", vm.ToString(ls, key), o.class.name)
			}
			vm.misuse("index", v, register)
		}
		if v = metamethod(t, "__newindex"); v == lua.LNil || vm.rawGet(t, key) != lua.LNil {
			vm.rawSet(t, key, value)
			return
		}
		if v.Type() == lua.LTFunction {
			vm.call(ls, v, t, key, value)
			return
		}
		register = -1
		vm.Charge(3)
	}
	vm.raise("more than %d __newindex tables behind one another", MaxIndexChain)
}

func (vm *VM) length(v lua.LValue, register int) lua.LValue {
	switch v := v.(type) {
	case lua.LString:
		return Number(len(v))
	case *lua.LTable:
		return Number(v.Len())
	}
	vm.misuse("get length of", v, register)
	return nil
}

var arithmeticEvents = [...]string{
	lua.OP_ADD: "__add", lua.OP_SUB: "__sub", lua.OP_MUL: "__mul", lua.OP_DIV: "__div",
	lua.OP_MOD: "__mod", lua.OP_POW: "__pow", lua.OP_UNM: "__unm",
}

func (vm *VM) arithmetic(ls *lua.LState, a, b lua.LValue, in chunk.Instruction) lua.LValue {
	x, okA := vm.toNumber(a)
	y, okB := vm.toNumber(b)
	if okA && okB {
		return Number(vm.compute(in.Op(), x, y))
	}
	handler := eitherMetamethod(a, b, arithmeticEvents[in.Op()])
	switch {
	case handler != lua.LNil:
	case okA:
		vm.misuse("perform arithmetic on", b, in.C())
	default:
		vm.misuse("perform arithmetic on", a, in.B())
	}
	return vm.call(ls, handler, a, b)
}

func (vm *VM) compute(op int, x, y float64) float64 {
	switch op {
	case lua.OP_ADD:
		return x + y
	case lua.OP_SUB:
		return x - y
	case lua.OP_MUL:
		return x * y
	case lua.OP_DIV:
		return x / y
	case lua.OP_MOD:
		return x - float64(math.Floor(x/y)*y) // the conversion forbids fusing
	case lua.OP_POW:
		if y != 2 {
			vm.Charge(2 * mathCost)
		}
		return exact.Pow(x, y)
	}
	return -x
}

func (vm *VM) meterComparison(a, b lua.LValue) {
	if x, ok := a.(lua.LString); ok {
		if y, ok := b.(lua.LString); ok {
			vm.Charge(min(len(x), len(y)) / bytesScanned)
		}
	}
}

// concat joins registers first to last from the right, as Lua does, taking each
// run of plain values at once.
func (th *thread) concat(f *frame, first, last int) lua.LValue {
	vm := th.vm
	for last > first {
		from := last + 1
		for from > first && hasText(th.get(f, from-1)) {
			from--
		}
		if from < last {
			th.set(f, from, vm.join(th.registers(f, from, last-from+1), ""))
			last = from
			continue
		}
		a, b := th.get(f, last-1), th.get(f, last)
		handler := eitherMetamethod(a, b, "__concat")
		switch {
		case handler != lua.LNil:
		case hasText(a):
			vm.misuse("concatenate", b, last)
		default:
			vm.misuse("concatenate", a, last-1)
		}
		last--
		th.set(f, last, vm.call(th.ls, handler, a, b))
	}
	return th.get(f, first)
}

// join concatenates values that have text. It counts the result before making it.
func (vm *VM) join(values []lua.LValue, separator string) lua.LValue {
	vm.Charge(len(values))
	parts := make([]string, 0, 8)
	size := 0
	for _, v := range values {
		text := vm.text(v)
		parts = append(parts, text)
		size = min(size+len(text)+len(separator), math.MaxInt/2)
	}
	vm.allocate(stringSize + size)
	return lua.LString(strings.Join(parts, separator))
}
