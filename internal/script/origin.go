package script

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/internal/script/chunk"
	"github.com/orrery/orrery/internal/suggest"
)

// originReach is how many instructions origin looks back.
const originReach = 64

// withheld are the standard globals that the sandbox leaves out.
var withheld = []string{
	"collectgarbage", "debug", "dofile", "gcinfo", "getfenv", "io", "load", "loadfile",
	"loadstring", "module", "newproxy", "os", "package", "setfenv",
}

// origin says what the value in a register was read from, if that is certain:
// a global, a field, a method or an outer local, named in the same statement.
func (f *frame) origin(register int) (kind, name string) {
	p := f.Fn.Proto
	for pc := f.Pc - 2; pc >= max(0, f.Pc-originReach); pc-- {
		in := chunk.At(p, pc)
		if in.A() != register || !writesA(in.Op()) {
			continue
		}
		if p.DbgSourcePositions[pc] != p.DbgSourcePositions[f.Pc-1] {
			break
		}
		constant := in.C()&chunk.ConstantBit != 0
		switch op := in.Op(); {
		case op == lua.OP_GETGLOBAL:
			return "global", p.Constants[in.Bx()].String()
		case op == lua.OP_GETUPVAL:
			return "local", p.DbgUpvalues[in.B()]
		case op == lua.OP_GETTABLEKS && constant:
			return "field", p.Constants[in.C()&^chunk.ConstantBit].String()
		case op == lua.OP_SELF && constant:
			return "method", p.Constants[in.C()&^chunk.ConstantBit].String()
		}
		break
	}
	return "", ""
}

func writesA(op int) bool {
	switch op {
	case lua.OP_SETGLOBAL, lua.OP_SETUPVAL, lua.OP_SETTABLE, lua.OP_SETTABLEKS, lua.OP_SETLIST,
		lua.OP_JMP, lua.OP_EQ, lua.OP_LT, lua.OP_LE, lua.OP_CLOSE, lua.OP_NOP:
		return false
	}
	return true
}

// callee says under what name f was called.
func (f *frame) callee() (kind, name string) {
	if f == nil || f.Parent == nil || !f.Parent.calling() {
		return "", ""
	}
	return f.Parent.origin(f.Parent.instruction().A())
}

// misuse raises the error for an operation on the wrong kind of value. register
// is where the running Lua function holds the value, or negative.
func (vm *VM) misuse(verb string, v lua.LValue, register int) {
	var kind, name, advice string
	if f := vm.thread.state.currentFrame; register >= 0 && !f.Fn.IsG {
		kind, name = f.origin(register)
	}
	switch {
	case kind == "":
		vm.raise("attempt to %s a %s value", verb, typeName(v))
	case kind != "global" || v != lua.LNil:
	case slices.Contains(withheld, name):
		advice = ": the sandbox has no " + name
	default:
		names := vm.globalNames()
		vm.Charge(len(names) * (formatCost + len(name)))
		advice = suggest.Hint(name, names)
	}
	vm.raise("attempt to %s %s '%s' (a %s value)%s", verb, kind, name, typeName(v), advice)
}
