package script_test

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/internal/script"
)

// neighbours starts ten healthy missions, and returns a check that each of them
// still takes its next tick.
func neighbours(t *testing.T) func() {
	var games []*game
	for range 10 {
		games = append(games, load(t, `function main() sleep(0.1) print("tick") end`, script.Options{}))
	}
	return func() {
		t.Helper()
		for _, g := range games {
			if err := g.finish(); err != nil || g.printed() != "tick" {
				t.Errorf("a neighbour printed %q, error %v", g.printed(), err)
			}
		}
	}
}

func wantBudget(t *testing.T, err error, words string) {
	t.Helper()
	e := scriptError(t, err)
	if !e.Budget || e.File != "m.lua" || e.Line == 0 || !strings.Contains(e.Message, words) {
		t.Fatalf("got %#v, want a budget error about %q", e, words)
	}
}

func TestCostlySubstitutionInPcallIsStopped(t *testing.T) {
	defer neighbours(t)()
	g, err := play(t, `local s = ("a"):rep(2^20)
		pcall(string.gsub, s, ".-.-.-b", "x")
		print("survived")`, script.Options{})
	wantBudget(t, err, "instructions")
	if e := scriptError(t, err); e.Line != 2 || g.printed() != "" || g.Spent() != script.DefaultInstructions {
		t.Errorf("%v: printed %q, spent %d", e, g.printed(), g.Spent())
	}
}

func TestGreedyPatternOnTenMegabytes(t *testing.T) {
	defer neighbours(t)()
	const subject = `local s = ("a"):rep(10 * 2^20) `
	g, err := play(t, subject+`print(s:find("^.*$"))`, script.Options{Instructions: 3_000_000})
	if err != nil || g.printed() != "1\t10485760" {
		t.Error(g.printed(), err)
	}
	_, err = play(t, subject+`s:match("(.*)(.*)b")`, script.Options{})
	wantBudget(t, err, "instructions")
}

func TestEndlessLoopStopsAtTheSameInstructionUnderLoad(t *testing.T) {
	lib := library(map[string]string{"m.lua": `local n = 0
		function main() while true do
			n = n + 1
			pcall(count, n)
		end end`})
	run := func() string {
		var last lua.LValue
		vm := script.New(lib, script.Options{Globals: script.Globals{
			"count": script.Func(func(_ *script.VM, ls *lua.LState) int { last = ls.Get(1); return 0 }),
		}})
		_ = vm.Load("m.lua") // Run repeats its error
		_, err := vm.Run(0)
		return fmt.Sprint(last, " ", err)
	}
	idle := run()
	if !strings.Contains(idle, "budget of 1000000 instructions") {
		t.Fatal(idle)
	}
	var busy sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)+1, 4) {
		busy.Go(func() {
			if loaded := run(); loaded != idle {
				t.Errorf("idle: %s\nloaded: %s", idle, loaded)
			}
		})
	}
	busy.Wait()
}

func TestMemoryCapOfSixteenMegabytes(t *testing.T) {
	defer neighbours(t)()
	for _, body := range []string{
		`local t = {} while true do t[#t + 1] = #t if #t % 20000 == 0 then sleep(1) end end`,
		`local s = "x" while true do s = s .. s end`,
		`pcall(string.rep, "x", 2^40)`,
	} {
		_, err := play(t, body, script.Options{})
		wantBudget(t, err, "more than its 16 MB")
	}
}

func heap() int {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // once more, for what pools hold
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func TestLargeIntegerKeysAreCheap(t *testing.T) {
	g := load(t, `players = {} function main() for i = 1, 100 do players[10000000 + i] = { name = "p" .. i } end
		print(players[10000050].name, #players) end`, script.Options{})
	before := heap()
	if err := g.finish(); err != nil || g.printed() != "p50\t0" {
		t.Fatal(g.printed(), err)
	}
	if grown := heap() - before; grown > 1<<20 || g.Memory() > 1<<20 {
		t.Errorf("the heap grew by %d bytes, and the script weighs %d", grown, g.Memory())
	}
}

// Each of these is a way to hold more and more. It must be stopped, and before
// the real heap is far past the limit.
func TestEveryKindOfGrowthIsCounted(t *testing.T) {
	const limit = 512 << 10
	for name, grow := range map[string]string{
		"records":        `t[i] = { x = i, y = i }`,
		"string keys":    `t["key" .. i] = true`,
		"far keys":       `t[i * 1000] = i`,
		"list":           `t = { t }`,
		"metatables":     `t = setmetatable({}, t)`,
		"closures":       `local old = t t = function() return old end`,
		"pieces":         `t[i] = (("x"):rep(3000) .. i):sub(-200)`,
		"dead neighbour": `local a, b = i, ("x"):rep(3000) t[i] = function() return a end local _ = function() return b end`,
		"iterators":      `t[i] = ("x"):rep(5000):gmatch(".")`,
		"coroutines":     `t[i] = coroutine.wrap(function(...) coroutine.yield() end) t[i](("x"):rep(500))`,
		"dead stacks":    `pcall(function(a) t[i] = function() return a end error() end, i)`,
		"tasks":          `task(function(...) sleep(1e9) end, ("x"):rep(5000))`,
		"host results":   `t[i] = blob()`,
		"host keeps":     `keep(("x"):rep(5000))`,
	} {
		t.Run(name, func(t *testing.T) {
			before := heap()
			g, err := play(t, `t = {} for i = 1, 1e6 do `+grow+` if i % 100 == 0 then sleep(1) end end`, script.Options{
				Memory: limit,
				Globals: script.Globals{
					"blob": script.Func(func(_ *script.VM, ls *lua.LState) int { ls.Push(lua.LString(make([]byte, 5000))); return 1 }),
					"keep": script.Func(func(vm *script.VM, ls *lua.LState) int {
						held := ls.NewTable()
						held.Append(ls.Get(1))
						vm.Keep(held)
						return 0
					}),
				},
			})
			wantBudget(t, err, "not enough memory")
			if used := heap() - before; used > 2*limit {
				t.Errorf("the heap holds %d bytes, and the script weighs %d", used, g.Memory())
			}
			g.Close()
		})
	}
}

func TestGarbageIsNotCounted(t *testing.T) {
	for name, churn := range map[string]string{
		"strings":      `t.s = ("x"):rep(1000) .. i`,
		"deleted keys": `t["k" .. i] = true t["k" .. i - 10] = nil`,
		"queue":        `t[i] = i if i > 10 then assert(t[i - 10] == i - 10) t[i - 10] = nil end`,
		"names":        `tostring({})`,
		"one string":   `t.s = t.s or ("x"):rep(10000) t[i % 100] = t.s`,
		"relay":        `if i == 1 then local function relay(n) if n < 2000 then task(relay, n + 1) end end relay(1) end`,
	} {
		t.Run(name, func(t *testing.T) {
			_, err := play(t, `local t = {} for i = 1, 4000 do `+churn+` if i % 500 == 0 then sleep(1) end end`, script.Options{Memory: 64 << 10})
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

// spenders are ways to spend a budget, as the setup and the body of a loop.
var spenders = []struct{ name, setup, body string }{
	{"empty", ``, ``},
	{"arithmetic", `local x = 0.5`, `x = x * 1.0001 % 7`},
	{"power", `local x = 0.5`, `local _ = x ^ 1.5`},
	{"angle", ``, `math.atan2(1, 3) math.tan(2) math.log10(7)`},
	{"fmod", ``, `math.fmod(1e308, 3e-300)`},
	{"globals", ``, `x = math.floor(1.5)`},
	{"records", ``, `local _ = { a = 1, b = 2 }`},
	{"near the cap", `local t = {} for i = 1, 13 do for j = 1, 10000 do t[#t + 1] = {} end sleep(0) end`, `local _ = ("x"):rep(100000)`},
	{"closures", `local a, b`, `local _ = function() return a, b end`},
	{"compare", `local a, b = ("x"):rep(1e6), ("x"):rep(1e6)`, `local _ = a < b`},
	{"long key", `local t, k = { a = 1 }, ("x"):rep(1e6)`, `t[k] = 1`},
	{"concat", `local s = ("x"):rep(1e5)`, `local _ = s .. s`},
	{"number text", `local x = 0.1`, `local _ = x .. ""`},
	{"numeral", ``, `tonumber("4.9e-324") tonumber("1e-330")`},
	{"format", ``, `("%99.99f %s %d"):format(1e308, 1, 2)`},
	{"upper", `local s = ("x"):rep(1e5)`, `s:upper()`},
	{"plain find", `local s, p = ("a"):rep(1e6), ("a"):rep(50) .. "b"`, `s:find(p, 1, true)`},
	{"backtrack", `local s = ("a"):rep(1e6)`, `s:find(".-.-.-b")`},
	{"gsub", `local s = ("a"):rep(1e4)`, `s:gsub(".", "%0%0")`},
	{"gmatch", `local s = ("ab "):rep(1e4)`, `for _ in s:gmatch("%w+") do end`},
	{"sort", `local t = {} for i = 1, 1000 do t[i] = -i end`, `table.sort(t)`},
	{"insert", `local t = {} for i = 1, 1e4 do t[i] = i end`, `table.insert(t, 1, table.remove(t, 1))`},
	{"pairs", `local t = {} for i = 1, 1000 do t["k" .. i] = i end`, `for _ in pairs(t) do end`},
	{"varargs", `local t = {} for i = 1, 4000 do t[i] = i end`, `(function(...) for _ = 1, 99 do select("#", ...) end end)(unpack(t))`},
	{"index chain", `local t = {} for _ = 1, 90 do t = setmetatable({}, { __index = t }) end`, `local _ = t.x`},
	{"pcall", ``, `pcall(type, 1)`},
	{"errors", ``, `pcall(function() missing() end)`},
	{"coroutines", ``, `coroutine.wrap(type)(1)`},
	{"tasks", ``, `task(type, 1):cancel()`},
	{"ping-pong", `local n task(function() while true do wait(function() return n end) n = false end end)`, `n = true wait(function() return not n end)`},
	{"print", ``, `print(1, "x")`},
}

func spender(t testing.TB, setup, body string) *game {
	g := load(t, "function main() "+setup+" print() sleep(0) while true do "+body+" end end", script.Options{})
	for len(g.log) == 0 {
		if _, err := g.Run(0); err != nil {
			t.Fatal(err)
		}
	}
	return g
}

// BenchmarkWholeBudget shows the longest that one Run can hold up its neighbours.
func BenchmarkWholeBudget(b *testing.B) {
	for _, s := range spenders {
		b.Run(s.name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				g := spender(b, s.setup, s.body)
				b.StartTimer()
				if _, err := g.Run(0); !scriptError(b, err).Budget {
					b.Fatal(err)
				}
			}
		})
	}
}

// The work that library functions do is charged, at no less than an instruction
// for twenty items or two hundred bytes.
func TestChargesGrowWithTheWork(t *testing.T) {
	for _, work := range []string{
		`local _ = s .. s`, `local _ = s < s`, `local _ = t[s]`, `s:rep(2)`, `s:sub(2)`, `s:upper()`, `s:reverse()`,
		`s:find("b")`, `s:find("[b]")`, `s:gsub("a", "b")`, `s:match(".*")`, `("%s"):format(s)`, `("%q"):format(s)`,
		`table.concat(t)`, `table.sort(t)`, `table.insert(t, 1, 1)`, `table.remove(t, 1)`, `unpack(t)`,
	} {
		cost := func(n int) int {
			g := load(t, fmt.Sprintf(`local s, t = ("a"):rep(%d * 10), {} for i = 1, %[1]d do t[i] = i end
				function main() sleep(0) sleep(0); %s sleep(0) end`, n, work), script.Options{})
			var spent [3]int
			for i := range spent {
				if _, err := g.Run(0); err != nil {
					t.Fatal(err)
				}
				spent[i] = g.Spent()
			}
			return spent[2] - spent[1]
		}
		if small, large := cost(80), cost(8000); large-small < (8000-80)/20 {
			t.Errorf("%s costs %d, and %d on a hundred times as much", work, small, large)
		}
	}
}
