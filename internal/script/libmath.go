package script

import (
	"math"
	"math/bits"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/internal/script/exact"
)

// The functions taken from Go's math package are those with one right answer.
var mathFunctions = functions{
	"abs": unary(math.Abs, 0), "ceil": unary(math.Ceil, 0), "floor": unary(math.Floor, 0), "sqrt": unary(math.Sqrt, 0),
	"deg": unary(func(x float64) float64 { return x / (math.Pi / 180) }, 0),
	"rad": unary(func(x float64) float64 { return x * (math.Pi / 180) }, 0),

	"exp": unary(exact.Exp, mathCost), "log": mathLog, "log10": unary(exact.Log10, 2*mathCost),
	"sin": unary(exact.Sin, mathCost), "cos": unary(exact.Cos, mathCost), "tan": unary(exact.Tan, 2*mathCost),
	"asin": unary(exact.Asin, 2*mathCost), "acos": unary(exact.Acos, 2*mathCost), "atan": unary(exact.Atan, 2*mathCost),
	"sinh": unary(exact.Sinh, mathCost), "cosh": unary(exact.Cosh, mathCost), "tanh": unary(exact.Tanh, mathCost),
	"atan2": binary(exact.Atan2), "pow": binary(exact.Pow),

	"fmod": mathFmod, "frexp": mathFrexp, "ldexp": mathLdexp, "modf": mathModf,
	"max": extreme(1), "min": extreme(-1),
	"random": mathRandom, "randomseed": mathRandomseed,
}

func unary(fn func(float64) float64, cost int) goFunction {
	return func(vm *VM, ls *lua.LState) int {
		vm.Charge(cost)
		return push(ls, Number(fn(vm.checkNumber(ls, 1))))
	}
}

func binary(fn func(x, y float64) float64) goFunction {
	return func(vm *VM, ls *lua.LState) int {
		vm.Charge(2 * mathCost)
		return push(ls, Number(fn(vm.checkNumber(ls, 1), vm.checkNumber(ls, 2))))
	}
}

func extreme(sign float64) goFunction {
	return func(vm *VM, ls *lua.LState) int {
		best := vm.checkNumber(ls, 1)
		for i := 2; i <= ls.GetTop(); i++ {
			if x := vm.checkNumber(ls, i); x*sign > best*sign {
				best = x
			}
		}
		return push(ls, Number(best))
	}
}

// mathLog takes a base as later Luas do, rather than ignore it as 5.1 does.
func mathLog(vm *VM, ls *lua.LState) int {
	vm.Charge(mathCost * min(ls.GetTop(), 2))
	x := vm.checkNumber(ls, 1)
	if ls.Get(2) == lua.LNil {
		return push(ls, Number(exact.Log(x)))
	}
	return push(ls, Number(exact.LogBase(x, vm.checkNumber(ls, 2))))
}

func mathFmod(vm *VM, ls *lua.LState) int {
	x, y := vm.checkNumber(ls, 1), vm.checkNumber(ls, 2)
	_, high := math.Frexp(x)
	_, low := math.Frexp(y)
	vm.Charge(max(high-low, 0)) // math.Mod takes a turn for each bit between them
	return push(ls, Number(math.Mod(x, y)))
}

func mathFrexp(vm *VM, ls *lua.LState) int {
	fraction, exponent := math.Frexp(vm.checkNumber(ls, 1))
	return push(ls, Number(fraction), Number(exponent))
}

func mathLdexp(vm *VM, ls *lua.LState) int {
	return push(ls, Number(math.Ldexp(vm.checkNumber(ls, 1), vm.checkInt(ls, 2))))
}

func mathModf(vm *VM, ls *lua.LState) int {
	x := vm.checkNumber(ls, 1)
	if math.IsInf(x, 0) {
		return push(ls, Number(x), Number(0))
	}
	return push(ls, Number(math.Trunc(x)), Number(x-math.Trunc(x)))
}

// seed spreads n over both words, so that neighbouring seeds start far apart.
func (vm *VM) seed(n uint64) {
	const golden = 0x9e3779b97f4a7c15
	vm.random.Seed(n*golden, n^golden)
}

func mathRandomseed(vm *VM, ls *lua.LState) int {
	x := vm.checkNumber(ls, 1)
	if math.IsNaN(x) { // whose bits depend on the processor
		x = 0
	}
	vm.seed(math.Float64bits(x))
	return 0
}

func mathRandom(vm *VM, ls *lua.LState) int {
	const whole = 1 << 53 // floats hold every integer up to here
	draw, n := vm.random.Uint64(), ls.GetTop()
	switch {
	case n == 0:
		return push(ls, Number(float64(draw>>11)/whole))
	case n > 2:
		vm.raise("wrong number of arguments to 'random'")
	}
	low, high := 1.0, math.Trunc(vm.checkNumber(ls, n))
	if n == 2 {
		low = math.Trunc(vm.checkNumber(ls, 1))
	}
	if ordered := low <= high; !ordered {
		vm.badArgument(ls, n, "interval is empty")
	}
	if low < -whole || high > whole {
		vm.badArgument(ls, n, "interval is too large")
	}
	offset, _ := bits.Mul64(draw, uint64(int64(high)-int64(low))+1)
	return push(ls, Number(float64(int64(low)+int64(offset))))
}
