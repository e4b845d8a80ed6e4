package script

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/internal/script/pattern"
)

// A search runs one pattern over one subject at the script's expense.
type search struct {
	*pattern.Matcher
	vm       *VM
	subject  string
	anchored bool
}

func (vm *VM) newSearch(subject, text string) search {
	p, err := pattern.Compile(text)
	if err != nil {
		vm.raise("%v", err)
	}
	vm.Charge(formatCost + 2*len(text))
	return search{p.In(subject), vm, subject, p.Anchored()}
}

func (s search) find(from int) bool {
	steps := (s.vm.fuel + 1) * patternSteps
	s.Steps = steps
	found := s.Find(from)
	s.vm.Charge(1 + (steps-s.Steps)/patternSteps) // which ends the script if they ran out
	return found
}

// after is where to look for the match that follows the last one.
func (s search) after() int { return max(s.Whole.End, s.Whole.Start+1) }

// capture returns capture i, from 0. Without captures, that is the whole match.
func (s search) capture(i int) lua.LValue {
	span := s.Whole
	if i < len(s.Captures) {
		span = s.Captures[i]
	} else if i > 0 {
		s.vm.raise("invalid capture index")
	}
	if span.End < 0 {
		return Number(span.Start + 1)
	}
	return s.vm.newString(s.subject[span.Start:span.End])
}

func (s search) pushCaptures(ls *lua.LState, least int) int {
	n := max(len(s.Captures), least)
	for i := range n {
		ls.Push(s.capture(i))
	}
	return n
}

func (vm *VM) searchArguments(ls *lua.LState) (subject, text string, from int) {
	subject, text = vm.CheckString(ls, 1), vm.CheckString(ls, 2)
	return subject, text, min(max(absolute(vm.optInt(ls, 3, 1), len(subject))-1, 0), len(subject))
}

func stringFind(vm *VM, ls *lua.LState) int {
	subject, text, from := vm.searchArguments(ls)
	vm.Charge(len(text) / bytesScanned)
	if lua.LVAsBool(ls.Get(4)) || pattern.Literal(text) {
		at := vm.findPlain(subject[from:], text)
		if at < 0 {
			return push(ls, lua.LNil)
		}
		return push(ls, Number(from+at+1), Number(from+at+len(text)))
	}
	s := vm.newSearch(subject, text)
	if !s.find(from) {
		return push(ls, lua.LNil)
	}
	return push(ls, Number(s.Whole.Start+1), Number(s.Whole.End)) + s.pushCaptures(ls, 0)
}

// findPlain is strings.Index, paying for every false start.
func (vm *VM) findPlain(subject, text string) int {
	if text == "" {
		return 0
	}
	for at, last := 0, len(subject)-len(text); at <= last; at++ {
		skip := strings.IndexByte(subject[at:last+1], text[0])
		if skip < 0 {
			vm.Charge((last - at) / bytesCopied)
			break
		}
		vm.Charge(1 + (skip+len(text))/bytesCopied)
		if at += skip; strings.HasPrefix(subject[at:], text) {
			return at
		}
	}
	return -1
}

func stringMatch(vm *VM, ls *lua.LState) int {
	subject, text, from := vm.searchArguments(ls)
	s := vm.newSearch(subject, text)
	if !s.find(from) {
		return push(ls, lua.LNil)
	}
	return s.pushCaptures(ls, 1)
}

// stringGmatch keeps only the two strings between matches, because a compiled
// pattern would be memory that no census sees.
func stringGmatch(vm *VM, ls *lua.LState) int {
	subject, text, from := vm.CheckString(ls, 1), vm.CheckString(ls, 2), 0
	if strings.HasPrefix(text, "^") { // no anchor here, in Lua 5.1
		text = "%" + text
	}
	return push(ls, vm.closure(ls, func(vm *VM, ls *lua.LState) int {
		s := vm.newSearch(subject, text)
		if !s.find(from) {
			return 0
		}
		from = s.after()
		return s.pushCaptures(ls, 1)
	}, lua.LString(subject), lua.LString(text)))
}

func stringGsub(vm *VM, ls *lua.LState) int {
	s := vm.newSearch(vm.CheckString(ls, 1), vm.CheckString(ls, 2))
	with, most := ls.Get(3), vm.optInt(ls, 4, len(s.subject)+1)
	if !hasText(with) && with.Type() != lua.LTTable && with.Type() != lua.LTFunction {
		vm.badArgument(ls, 3, "string/function/table expected")
	}
	if s.anchored {
		most = min(most, 1)
	}
	out := buffer{vm: vm}
	count, copied := 0, 0
	for from := 0; count < most && s.find(from); from = s.after() {
		out.write(s.subject[copied:s.Whole.Start])
		s.replace(ls, &out, with)
		count, copied = count+1, s.Whole.End
	}
	out.write(s.subject[copied:])
	return push(ls, out.value(), Number(count))
}

func (s search) replace(ls *lua.LState, out *buffer, with lua.LValue) {
	var v lua.LValue
	switch with.Type() {
	case lua.LTTable:
		v = s.vm.index(ls, with, s.capture(0), -1)
	case lua.LTFunction:
		s.vm.Charge(callCost)
		ls.Push(with)
		ls.Call(s.pushCaptures(ls, 1), 1)
		v = ls.Get(-1)
		ls.Pop(1)
	default:
		s.expand(out, s.vm.text(with))
		return
	}
	switch {
	case lua.LVIsFalse(v):
		out.write(s.subject[s.Whole.Start:s.Whole.End])
	case hasText(v):
		out.write(s.vm.text(v))
	default:
		s.vm.raise("invalid replacement value (a %s)", typeName(v))
	}
}

func (s search) expand(out *buffer, template string) {
	for {
		literal, rest, found := strings.Cut(template, "%")
		out.write(literal)
		switch {
		case !found:
			return
		case rest == "":
			s.vm.raise("invalid use of '%%' in replacement string: write %%%% for a percent sign")
		case rest[0] == '0':
			out.write(s.subject[s.Whole.Start:s.Whole.End])
		case '1' <= rest[0] && rest[0] <= '9':
			out.write(s.vm.text(s.capture(int(rest[0] - '1'))))
		default:
			out.write(rest[:1])
		}
		template = rest[1:]
	}
}
