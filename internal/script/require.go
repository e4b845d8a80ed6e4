package script

import (
	"path"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

const maxModuleName = 256

// ModulePaths lists, in order, the files that require(name) in the file from may
// mean: under the game's folder, then beside from. A name that starts with "./"
// or "../" is only looked for beside from.
func ModulePaths(from, name string) []string {
	name = strings.TrimSuffix(strings.ReplaceAll(name, `\`, "/"), ".lua")
	folders := []string{".", path.Dir(from)}
	if strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
		folders = folders[1:]
	} else if !strings.Contains(name, "/") {
		name = strings.ReplaceAll(name, ".", "/")
	}
	var paths []string
	for _, folder := range slices.Compact(folders) {
		paths = append(paths, path.Join(folder, name+".lua"), path.Join(folder, name, "init.lua"))
	}
	return paths
}

func baseRequire(vm *VM, ls *lua.LState) int {
	name := vm.CheckString(ls, 1)
	if name == "" || len(name) > maxModuleName {
		vm.badArgument(ls, 1, "the name of a file of the game expected")
	}
	vm.Charge(requireCost)
	paths := ModulePaths(vm.caller(1).File, name)
	i := slices.IndexFunc(paths, vm.library.has)
	if i < 0 {
		vm.raise("module '%s' not found: the game has none of %s", name, strings.Join(paths, ", "))
	}
	file := paths[i]
	if slices.Contains(vm.loading, file) || file == vm.file {
		vm.raise("files require each other in a circle: %s", strings.Join(slices.Concat([]string{vm.file}, vm.loading, []string{file}), " -> "))
	}
	if vm.modules[file] == nil {
		vm.loadModule(ls, file, name)
	}
	return push(ls, vm.modules[file])
}

func (vm *VM) loadModule(ls *lua.LState, file, name string) {
	if vm.modules == nil {
		vm.modules = map[string]lua.LValue{}
	}
	vm.modules[file] = nil
	proto, err := vm.library.proto(file)
	if err != nil {
		vm.throw(lua.LString(err.Error()))
	}
	vm.loading = append(vm.loading, file)
	defer func() { vm.loading = vm.loading[:len(vm.loading)-1] }()
	result := vm.call(ls, ls.NewFunctionFromProto(proto), lua.LString(name))
	if result == lua.LNil {
		result = lua.LTrue
	}
	vm.modules[file] = result
}
