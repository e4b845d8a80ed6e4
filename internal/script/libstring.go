package script

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

var stringFunctions = functions{
	"byte": stringByte, "char": stringChar, "format": stringFormat, "rep": stringRep, "sub": stringSub,
	"find": stringFind, "gmatch": stringGmatch, "gsub": stringGsub, "match": stringMatch,
	"lower": rewrite(shiftCase('A', 'a')), "upper": rewrite(shiftCase('a', 'A')), "reverse": rewrite(slices.Reverse[[]byte]),
	"len": func(vm *VM, ls *lua.LState) int { return push(ls, Number(len(vm.CheckString(ls, 1)))) },
}

// newString copies s, so that a piece never keeps a long string alive uncounted.
func (vm *VM) newString(s string) lua.LValue {
	vm.Charge(2)
	vm.allocate(stringSize + len(s))
	return lua.LString(strings.Clone(s))
}

// A buffer builds a string, and counts its memory as it grows.
type buffer struct {
	vm      *VM
	text    strings.Builder
	counted int
}

func (b *buffer) write(s string) {
	if need := b.text.Len() + len(s); need > b.counted {
		b.counted = need + need/4
		b.vm.allocate(b.counted)
	}
	b.vm.Charge(1)
	b.text.WriteString(s)
}

func (b *buffer) value() lua.LValue { return lua.LString(b.text.String()) }

// absolute turns a position that counts from the end into one from the start.
func absolute(i, length int) int {
	if i < 0 {
		return max(length+i+1, 0)
	}
	return i
}

func stringByte(vm *VM, ls *lua.LState) int {
	s := vm.CheckString(ls, 1)
	first := absolute(vm.optInt(ls, 2, 1), len(s))
	last := absolute(vm.optInt(ls, 3, first), len(s))
	return vm.results(ls, max(first, 1), min(last, len(s)), func(i int) lua.LValue { return Number(int(s[i-1])) })
}

func stringChar(vm *VM, ls *lua.LState) int {
	text := make([]byte, ls.GetTop())
	for i := range text {
		c := vm.checkInt(ls, i+1)
		if c < 0 || c > 255 {
			vm.badArgument(ls, i+1, "invalid value")
		}
		text[i] = byte(c)
	}
	return push(ls, vm.newString(string(text)))
}

func stringSub(vm *VM, ls *lua.LState) int {
	s := vm.CheckString(ls, 1)
	first := max(absolute(vm.checkInt(ls, 2), len(s)), 1)
	last := min(absolute(vm.optInt(ls, 3, -1), len(s)), len(s))
	if first > last {
		return push(ls, lua.LString(""))
	}
	return push(ls, vm.newString(s[first-1:last]))
}

func stringRep(vm *VM, ls *lua.LState) int {
	s, n := vm.CheckString(ls, 1), max(vm.checkInt(ls, 2), 0)
	vm.allocate(stringSize + len(s)*n)
	return push(ls, lua.LString(strings.Repeat(s, n)))
}

func rewrite(change func([]byte)) goFunction {
	return func(vm *VM, ls *lua.LState) int {
		s := vm.CheckString(ls, 1)
		vm.allocate(stringSize + len(s))
		vm.Charge(2 + len(s)/bytesScanned)
		text := []byte(s)
		change(text)
		return push(ls, lua.LString(text))
	}
}

// shiftCase changes only ASCII letters, so UTF-8 passes through unharmed.
func shiftCase(from, to byte) func([]byte) {
	return func(text []byte) {
		for i, c := range text {
			if c-from < 26 {
				text[i] = c - from + to
			}
		}
	}
}
