package script

import (
	"fmt"
	"math"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/internal/script/chunk"
)

var smallNumbers = func() (boxed [1024]lua.LValue) {
	for i := range boxed {
		boxed[i] = lua.LNumber(i)
	}
	return boxed
}()

// Number returns n as a Lua value, without allocating if it is a small count.
func Number[N int | float64](n N) lua.LValue {
	if n >= 0 && n < N(len(smallNumbers)) && n == N(int(n)) {
		return smallNumbers[int(n)] // which also makes -0 plain 0
	}
	return lua.LNumber(n)
}

// formatNumber is C's %.14g, with one spelling for NaN whatever its sign bit.
func formatNumber(n float64) string {
	switch {
	case math.Abs(n) < 1e14 && n == math.Trunc(n):
		return strconv.FormatInt(int64(n), 10)
	case math.IsNaN(n):
		return "nan"
	case math.IsInf(n, 1):
		return "inf"
	case math.IsInf(n, -1):
		return "-inf"
	}
	return strconv.FormatFloat(n, 'g', 14, 64)
}

// maxNumeral is the longest string that is tried as a number.
const maxNumeral = 200

func (vm *VM) toNumber(v lua.LValue) (float64, bool) {
	switch v := v.(type) {
	case lua.LNumber:
		return float64(v), true
	case lua.LString:
		if len(v) <= maxNumeral {
			vm.Charge(formatCost + len(v))
			n, ok := chunk.Number(string(v))
			if size := math.Abs(n); len(v) > 19 || size > 1e300 || size < 1e-300 && size > 0 {
				vm.Charge(hardNumeralCost)
			}
			return n, ok
		}
	}
	return 0, false
}

// hasText reports whether v can be concatenated.
func hasText(v lua.LValue) bool {
	if o := objectOf(v); o != nil {
		return o.class.String != nil
	}
	return lua.LVCanConvToString(v)
}

// text takes a value that hasText.
func (vm *VM) text(v lua.LValue) string {
	switch v := v.(type) {
	case lua.LString:
		return string(v)
	case lua.LNumber:
		vm.Charge(formatCost / 2)
		return formatNumber(float64(v))
	}
	o := objectOf(v)
	vm.Charge(formatCost)
	return o.class.String(o.self)
}

// ToString is Lua's tostring. Where Lua shows an address, it shows a number that
// counts the values shown so far.
func (vm *VM) ToString(ls *lua.LState, v lua.LValue) string {
	if handler := metamethod(v, "__tostring"); handler != lua.LNil {
		if v = vm.call(ls, handler, v); !hasText(v) {
			vm.raise("'__tostring' must return a string")
		}
	}
	switch {
	case hasText(v):
		return vm.text(v)
	case v.Type() == lua.LTNil || v.Type() == lua.LTBool:
		return v.String()
	case vm.names == nil:
		vm.names = map[lua.LValue]int{}
	}
	vm.Charge(formatCost)
	name, ok := vm.names[v]
	if !ok {
		vm.allocate(keySize)
		vm.named++
		name, vm.names[v] = vm.named, vm.named
	}
	return fmt.Sprintf("%s: 0x%08x", typeName(v), name)
}

// typeName is for messages: it calls a host object by its class.
func typeName(v lua.LValue) string {
	if o := objectOf(v); o != nil {
		return o.class.name
	}
	return v.Type().String()
}
