package script

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

var tableFunctions = functions{
	"concat": tableConcat, "insert": tableInsert, "maxn": tableMaxn,
	"remove": tableRemove, "sort": tableSort, "unpack": baseUnpack,
	"getn": func(vm *VM, ls *lua.LState) int { return push(ls, Number(vm.checkTable(ls).Len())) },
}

func tableConcat(vm *VM, ls *lua.LState) int {
	t, separator := vm.checkTable(ls), ""
	if ls.Get(2) != lua.LNil {
		separator = vm.CheckString(ls, 2)
	}
	var values []lua.LValue
	for i, last := vm.optInt(ls, 3, 1), vm.optInt(ls, 4, t.Len()); i <= last; i++ {
		v := vm.item(t, i)
		if !hasText(v) {
			vm.raise("invalid value (%s) at index %d in table for 'concat'", typeName(v), i)
		}
		vm.Charge(2)
		values = append(values, v)
	}
	return push(ls, vm.join(values, separator))
}

func tableInsert(vm *VM, ls *lua.LState) int {
	t := vm.checkTable(ls)
	n := t.Len()
	at := n + 1
	switch ls.GetTop() {
	case 2:
	case 3:
		if at = vm.checkInt(ls, 2); at < 1 {
			vm.badArgument(ls, 2, "position out of bounds")
		}
	default:
		vm.raise("wrong number of arguments to 'insert'")
	}
	if at <= n {
		vm.Charge((n - at) / (4 * valuesMoved))
		array := tableOf(t).array
		last := array[n-1]
		copy(array[at:n], array[at-1:])
		array[at-1] = ls.Get(-1)
		vm.rawSet(t, Number(n+1), last)
		return 0
	}
	vm.rawSet(t, Number(at), ls.Get(-1))
	return 0
}

func tableRemove(vm *VM, ls *lua.LState) int {
	t := vm.checkTable(ls)
	n := t.Len()
	at := vm.optInt(ls, 2, n)
	if at < 1 || at > n {
		return 0
	}
	vm.Charge((n - at) / (4 * valuesMoved))
	array := tableOf(t).array
	removed := array[at-1]
	copy(array[at-1:], array[at:n])
	vm.rawSet(t, Number(n), lua.LNil)
	return push(ls, removed)
}

func tableMaxn(vm *VM, ls *lua.LState) int {
	t := vm.checkTable(ls)
	most := float64(t.Len())
	vm.Charge(len(tableOf(t).keys))
	for key := range tableOf(t).dict {
		if n, ok := key.(lua.LNumber); ok {
			most = max(most, float64(n))
		}
	}
	return push(ls, Number(most))
}

func tableSort(vm *VM, ls *lua.LState) int {
	t := vm.checkTable(ls)
	less := func(a, b lua.LValue) bool {
		vm.Charge(1)
		vm.meterComparison(a, b)
		return ls.LessThan(a, b)
	}
	if ls.Get(2) != lua.LNil {
		comparator := vm.checkType(ls, 2, lua.LTFunction)
		less = func(a, b lua.LValue) bool { return lua.LVAsBool(vm.call(ls, comparator, a, b)) }
	}
	n := t.Len()
	vm.allocate(n * slotSize * 3 / 2)
	items := slices.Clone(tableOf(t).array[:n]) // the comparator may change the table
	mergeSort(items, make([]lua.LValue, n/2), less)
	for i, v := range items {
		vm.rawSet(t, Number(i+1), v)
	}
	return 0
}

// mergeSort is stable and ends whatever less answers. Unlike Go's sorts, it will
// make the same comparisons, and so cost the same, under every release of Go.
func mergeSort(items, scratch []lua.LValue, less func(a, b lua.LValue) bool) {
	if len(items) < 2 {
		return
	}
	left, right := items[:len(items)/2], items[len(items)/2:]
	mergeSort(left, scratch, less)
	mergeSort(right, scratch, less)
	left = scratch[:copy(scratch, left)]
	for i := 0; len(left) > 0; i++ {
		if len(right) > 0 && less(right[0], left[0]) {
			items[i], right = right[0], right[1:]
		} else {
			items[i], left = left[0], left[1:]
		}
	}
}
