package script_test

import (
	"errors"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/internal/script"
)

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	for body, want := range map[string]string{
		`slep(1)`:                          `attempt to call global 'slep' (a nil value) (did you mean "sleep"?)`,
		`os.time()`:                        `attempt to index global 'os' (a nil value): the sandbox has no os`,
		`local t = {} t.a.b = 1`:           `attempt to index field 'a' (a nil value)`,
		`local t = {} t:go()`:              `attempt to call method 'go' (a nil value)`,
		`local t local _ = t[{}]`:          `attempt to index a nil value`,
		`local t = {} local _ = 1 + t.n`:   `attempt to perform arithmetic on field 'n' (a nil value)`,
		`local _ = "a" .. {}`:              `attempt to concatenate a table value`,
		`for _ in {} do end`:               `attempt to iterate over a table value`,
		`local _ = 1 < {}`:                 `attempt to compare number with table`,
		`("x"):rep()`:                      `bad argument #1 to 'rep' (number expected, got no value)`,
		`error({})`:                        `table: 0x00000001`,
		`error(select(2, pcall(slep)), 0)`: `attempt to call a nil value`,
		`assert(false, "why")`:             `why`,
		`wait(true)`:                       `wait needs a function, not a boolean value`,
		`wait(2)`:                          `wait needs a function: to pause for a time, use sleep(seconds)`,
		`sleep(0/0)`:                       `bad argument #1 to 'sleep' (the number of seconds is NaN)`,
		`wait(function() sleep(1) end)`:    `cannot sleep inside the condition of a wait`,
		`wait(function() return now() > 0 and sleep(1) end)`:                      `cannot sleep inside the condition of a wait`,
		`table.sort({ 1, 2 }, function() sleep(1) end)`:                           `cannot sleep inside a metamethod`,
		`return setmetatable({}, { __index = function() return sleep(1) end }).x`: `cannot sleep inside a metamethod`,
		`for _ in coroutine.wrap(function() sleep(1) end) do end`:                 `cannot sleep inside a metamethod, a for loop's iterator`,
		`coroutine.yield()`:            `attempt to yield from outside a coroutine`,
		`task(sleep, 1).cancel()`:      `use a colon to call a method: write :cancel(...), not .cancel(...)`,
		`task(sleep, 1).done = true`:   `cannot assign to 'done': the fields of a task are read-only`,
		`task(error, "boom") sleep(1)`: `boom`,
		`task(refuse) sleep(1)`:        `refused`,
		`refuse()`:                     `refused`,
		`pcall(crash)`:                 `internal error: broken`,
		`wait(function() return now() > 0 and crash() end)`:                      `internal error: broken`,
		`local function f() f() end f()`:                                         `stack overflow: more than 200 calls deep`,
		`tostring(setmetatable({}, { __tostring = tostring }))`:                  `stack overflow: more than 200 calls deep`,
		`local function f() assert(pcall(f)) end f()`:                            `stack overflow: more than 50 pcalls`,
		`local function f(...) f(unpack({}, 1, 8000)) end f()`:                   `stack overflow: more than 16000 locals`,
		`unpack({}, 1, 1e9)`:                                                     `too many results`,
		`while true do task(sleep, 1) end`:                                       `the script has more than 1000 unfinished tasks`,
		`error(setmetatable({}, { __tostring = function() return "mine" end }))`: `mine`,
	} {
		_, err := play(t, "\n"+body, script.Options{Globals: script.Globals{
			"refuse": script.Func(func(_ *script.VM, ls *lua.LState) int { ls.RaiseError("refused"); return 0 }),
			"crash":  script.Func(func(*script.VM, *lua.LState) int { panic("broken") }),
		}})
		if want = "m.lua:2: " + want; !strings.HasPrefix(scriptError(t, err).Error(), want) {
			t.Errorf("%s\ngot  %v\nwant %s", body, err, want)
		}
	}
}

func TestTraceback(t *testing.T) {
	g := load(t, `local function check() error("bad", 2) end
		local function room()
			sleep(1)
			check()
		end
		function main()
			room()
		end`, script.Options{})
	want := script.Error{File: "m.lua", Line: 4, Message: "bad",
		Traceback: "m.lua:1: in function 'check'\nm.lua:4: in function 'room'\nm.lua:7: in function 'main'"}
	if got := scriptError(t, g.finish()); *got != want {
		t.Errorf("got %#v", got)
	}
	if _, err := g.Run(0); err == nil || len(g.Waiting()) > 0 {
		t.Error("a script that has failed goes on")
	}
}

func TestStopCannotBeCaught(t *testing.T) {
	stopped := errors.New("stopped")
	globals := script.Globals{"stop": script.Func(func(vm *script.VM, _ *lua.LState) int { vm.Stop(stopped); return 0 })}
	for _, body := range []string{
		`pcall(pcall, stop)`, `xpcall(stop, print)`, `coroutine.resume(coroutine.create(stop))`,
		`pcall(function() sleep(1) stop() end)`, `pcall(wait, function() return now() > 0 and pcall(stop) end)`,
	} {
		if g, err := play(t, body+` print("on")`, script.Options{Globals: globals}); !errors.Is(err, stopped) || len(g.log) > 0 {
			t.Errorf("%s: printed %q, error %v", body, g.printed(), err)
		}
	}
}
