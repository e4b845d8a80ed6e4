package script

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// Mentions reports whether the script, or a file that it has required so far,
// uses a word as a global's name, a field's name or a string.
func (vm *VM) Mentions(word string) bool {
	in := func(file string) bool {
		proto, err := vm.library.proto(file)
		return err == nil && mentions(proto, word)
	}
	for file := range vm.modules {
		if in(file) {
			return true
		}
	}
	return in(vm.file)
}

func mentions(proto *lua.FunctionProto, word string) bool {
	return slices.Contains(proto.Constants, lua.LValue(lua.LString(word))) ||
		slices.ContainsFunc(proto.FunctionPrototypes, func(inner *lua.FunctionProto) bool { return mentions(inner, word) })
}
