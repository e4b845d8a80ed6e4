package script

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// A directive is one % of a format. Its precision is negative if it has none.
type directive struct {
	flags            string
	width, precision int
	verb             byte
}

func stringFormat(vm *VM, ls *lua.LState) int {
	rest, out := vm.CheckString(ls, 1), buffer{vm: vm}
	for n := 2; ; {
		literal, after, found := strings.Cut(rest, "%")
		out.write(literal)
		if !found {
			return push(ls, out.value())
		}
		if rest, found = strings.CutPrefix(after, "%"); found {
			out.write("%")
			continue
		}
		var d directive
		d, rest = vm.readDirective(rest)
		vm.Charge(formatCost)
		out.write(vm.formatArgument(ls, n, d))
		n++
	}
}

func (vm *VM) readDirective(text string) (d directive, rest string) {
	rest = strings.TrimLeft(text, "-+ #0")
	d.flags, d.precision = text[:len(text)-len(rest)], -1
	digits := func() int {
		after := strings.TrimLeft(rest, "0123456789")
		if len(rest)-len(after) > 2 || len(d.flags) > 5 {
			vm.raise("invalid format (width or precision too long)")
		}
		n, _ := strconv.Atoi(rest[:len(rest)-len(after)]) // none is 0
		rest = after
		return n
	}
	d.width = digits()
	if after, found := strings.CutPrefix(rest, "."); found {
		rest = after
		d.precision = digits()
	}
	if rest == "" {
		vm.raise("invalid format (ends with '%%'): write %%%% for a percent sign")
	}
	d.verb = rest[0]
	return d, rest[1:]
}

func (vm *VM) formatArgument(ls *lua.LState, n int, d directive) string {
	switch d.verb {
	case 'd', 'i':
		return d.apply('d', vm.checkWhole(ls, n))
	case 'u':
		return d.apply('d', uint64(vm.checkWhole(ls, n)))
	case 'o', 'x', 'X':
		return d.apply(d.verb, uint64(vm.checkWhole(ls, n)))
	case 'c':
		return d.pad(string([]byte{byte(vm.checkWhole(ls, n))}))
	case 'e', 'E', 'f', 'g', 'G':
		x := vm.checkNumber(ls, n)
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return d.pad(formatNumber(x))
		}
		if d.precision < 0 {
			d.precision = 6
		}
		_, exponent := math.Frexp(x)
		vm.Charge(formatCost + d.precision + max(exponent, -exponent))
		return d.apply(d.verb, x)
	case 's':
		text := vm.ToString(ls, vm.checkAny(ls, n))
		if d.precision >= 0 {
			text = text[:min(d.precision, len(text))]
		}
		return d.pad(text)
	case 'q':
		text := vm.CheckString(ls, n)
		vm.Charge(len(text) / 2)
		return `"` + quoting.Replace(text) + `"`
	}
	vm.raise("invalid option '%%%c' to 'format'", d.verb)
	return ""
}

var quoting = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", "\\\n", "\r", `\r`, "\x00", `\000`)

func (vm *VM) checkWhole(ls *lua.LState, n int) int64 {
	x := vm.checkNumber(ls, n)
	if math.IsNaN(x) || math.Abs(x) >= 1<<63 {
		vm.badArgument(ls, n, "number has no integer representation")
	}
	return int64(x)
}

// apply formats a number, for which Go's directives agree with C's.
func (d directive) apply(verb byte, number any) string {
	format := "%" + d.flags + "*"
	if d.precision >= 0 {
		format += "." + strconv.Itoa(d.precision)
	}
	return fmt.Sprintf(format+string(verb), d.width, number)
}

// pad counts bytes, as C does, where Go would count characters.
func (d directive) pad(text string) string {
	space := strings.Repeat(" ", max(d.width-len(text), 0))
	if strings.Contains(d.flags, "-") {
		return text + space
	}
	return space + text
}
