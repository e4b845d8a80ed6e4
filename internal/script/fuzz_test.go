package script_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/internal/alloctest"
	"github.com/orrery/orrery/internal/script"
	"github.com/orrery/orrery/internal/script/chunk"
)

// FuzzScript covers the chunk rewriter, numerals and string.format. The text is the script's T.
func FuzzScript(f *testing.F) {
	for _, seed := range [][2]string{
		{`print(T:format(1.5, "a\0", -3, 65, 1e300))`, "%5.2f %q %+05d %c %-#12g %%"},
		{`print(T:format(255, 8, 2^53, {}, 0/0, 7))`, "%#x % o %u %.3s %E %i"},
		{`print(tonumber(T), tonumber(T, 16), T + 0)`, " 0x1F "},
		{`print(tonumber(T), T:rep(3):byte(1, -1))`, "-1.5e+3"},
		{`print(T:gsub("(%w+) (%w+)", "%2 %1")) for a in T:gmatch("%b()") do print(a) end`, "one two (a(b))"},
		{`local a, b = 1, 2 a, b = b, a a = nil or b print(a, b, 2^3 % 5, -a .. T)`, ""},
		{`local fs = {} for i = 1, 3 do local j fs[i] = function() return i, j end if i > 1 then break end end print(fs[2]())`, ""},
		{`local n = 0 while n < 3 do n = n + 1 repeat local x = n until x end for k, v in next, {1, x = select(2, 1, 2), unpack({3, 4})} do print(k, v) end`, ""},
		{`local t = setmetatable({}, {__index = function(_, k) return k end, __concat = print}) function t:m(...) return select("#", ...) end print(t.a, t:m(nil), t .. 1)`, ""},
		{`print(pcall(error, {})) local c = coroutine.wrap(function(...) print(coroutine.yield(...)) end) c(1) c(T) task(function() sleep(1) end) wait(function() return now() > 1 end)`, "x"},
		{`local t = {3, 1, 2} table.sort(t) table.insert(t, 2, T) print(table.concat(t, [[,]]), table.remove(t), #t, math.random(9), math.floor(1.5)) --[==[ ]==]`, "y"},
	} {
		f.Add([]byte("function main() "+seed[0]+" end"), seed[1])
	}
	f.Add([]byte("\xff\xfe#\x00!\x00\r\x00x\x00=\x001\x00"), "")
	f.Fuzz(func(t *testing.T, source []byte, text string) {
		lib := library(map[string]string{"m.lua": string(source)})
		run := func() string {
			g := newGame(lib, script.Options{Instructions: 20_000, Memory: 256 << 10, Globals: script.Globals{"T": lua.LString(text)}})
			defer g.Close()
			err := g.Load("m.lua")
			for now := time.Duration(0); err == nil && now < 3*time.Second; now += time.Second {
				_, err = g.Run(now)
			}
			for _, ours := range []string{"internal error", "the compiler failed"} {
				if err != nil && strings.Contains(err.Error(), ours) && !strings.Contains(string(source)+text, ours) {
					t.Fatal(err)
				}
			}
			return fmt.Sprint(g.printed(), err, g.Spent())
		}
		var first string
		alloctest.AtMost(t, 32<<20+2000*len(source), func() { first = run() })
		if second := run(); second != first {
			t.Fatalf("one run gave %q, and the next %q", first, second)
		}
	})
}

func TestAFunctionOfVeryManyConstantsIsRefused(t *testing.T) {
	items := func(format string, n int) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format, i)
		}
		return "t = {" + b.String() + "}"
	}
	for _, format := range []string{"%d,", "'%d',", "g%d,", "k%d=1,", "t:m%d(),", "-1/7*(1+%d),"} {
		err := library(map[string]string{"m.lua": items(format, chunk.MaxConstants+1)}).Compile("m.lua")
		if err == nil || !strings.Contains(err.Error(), "m.lua:1: one function has more than 8192 different") {
			t.Errorf("%s: got %v", format, err)
		}
	}
	if err := library(map[string]string{"m.lua": items("function() return %d end,", chunk.MaxConstants+1)}).Compile("m.lua"); err != nil {
		t.Error("constants in different functions were added up: ", err)
	}
}
