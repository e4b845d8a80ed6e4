package script_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/orrery/orrery/internal/script"
)

type squad struct {
	name  string
	alive int
}

var place = script.Func(func(_ *script.VM, ls *lua.LState) int {
	script.Self[*squad](ls, 1).alive = 3
	return 0
})

var squadClass = script.NewClass("squad", script.Class{
	Index: func(_ *script.VM, _ *lua.LState, self any, key string) lua.LValue {
		switch key {
		case "alive":
			return script.Number(self.(*squad).alive)
		case "place":
			return place
		}
		return nil
	},
	String: func(self any) string { return self.(*squad).name },
	Less:   func(a, b any) bool { return a.(*squad).name < b.(*squad).name },
})

// squadGlobals expects Options.Host to be a *[]*squad.
var squadGlobals = script.Globals{
	"squad": script.Func(func(vm *script.VM, ls *lua.LState) int {
		s, all := &squad{name: vm.CheckString(ls, 1)}, vm.Host().(*[]*squad)
		*all = append(*all, s)
		ls.Push(vm.Object(squadClass, s))
		return 1
	}),
	"where": script.Func(func(vm *script.VM, ls *lua.LState) int {
		file, line := vm.Where()
		ls.Push(lua.LString(fmt.Sprint(file, ":", line)))
		return 1
	}),
}

func TestHostObjects(t *testing.T) {
	g, err := play(t, `local a, b = squad("a"), squad(0.1 + 0.2)
		a:place()
		local t = { a, b } table.sort(t)
		print(a.alive, a.other, a, "<" .. a, ("%s"):format(a), table.concat(t, " "), b <= a, getmetatable(a), type(a))
		print(select(2, pcall(where)), pcall(a.place, task(type, 1)))
		a.place()`, script.Options{Globals: squadGlobals, Host: new([]*squad)})
	want := "3\tnil\ta\t<a\ta\t0.3 a\ttrue\tsquad\tuserdata|m.lua:5\tfalse\tm.lua:5: bad argument #1 to '?' (a task value will not do here)"
	if g.printed() != want || !strings.HasPrefix(scriptError(t, err).Error(), "m.lua:6: use a colon") {
		t.Errorf("printed %q, error %v", g.printed(), err)
	}
}

func TestScriptsShareNothing(t *testing.T) {
	lib := library(map[string]string{"m.lua": `function main()
		print(string.mine, ("").mine, math.pi, mine, type(table.sort), squad ~= nil)
		string.mine, math.pi, mine, table.sort, squad = 1, 3, 1, nil, nil
		for _ = 1, 50 do pcall(sleep, 1) tostring(("x"):rep(1e4)) end
		print(string.mine, ("").mine, math.pi, mine, type(table.sort), squad ~= nil)
	end`})
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			g := newGame(lib, script.Options{Globals: squadGlobals})
			_ = g.Load("m.lua") // Run repeats its error
			if err := g.finish(); err != nil || g.printed() != "nil\tnil\t3.1415926535898\tnil\tfunction\ttrue|1\t1\t3\t1\tnil\tfalse" {
				t.Errorf("printed %q, error %v", g.printed(), err)
			}
		})
	}
	all.Wait()
}

// A change to this output needs a new Version.
func TestSameEverywhere(t *testing.T) {
	const body = `local names = {}
		for name in pairs(_G) do names[#names + 1] = name end
		print(table.concat(names, " "))
		local t, order = { z = 1, [2.5] = 1, a = 1, [print] = 1, 1 }, {}
		for k in pairs(t) do order[#order + 1] = tostring(k) end
		print(table.concat(order, " "), t, next(math), 0/0, -(0/0))
		print(math.random(100), math.random(-5, 5), math.random())
		local x = 0
		for i = 1, 3000 do x = (x + math.sin(i) * i ^ 0.37 + math.log(i) + math.atan(x)) % 10 t[i % 50 .. ""] = { x } end
		print(("%.17g"):format(x))`
	const want = `version 1
main _VERSION assert coroutine error getmetatable ipairs math next now pairs pcall print rawequal rawget rawset require select setmetatable sleep string table task tonumber tostring type unpack wait xpcall _G
1 z 2.5 a function: 0x00000001	table: 0x00000002	abs	nan	nan
19	-1	0.065271160564505
7.0431818896220868
spent 513269, holds 22747`
	g, err := play(t, body, script.Options{Seed: 7})
	if got := fmt.Sprintf("version %d\n%s\nspent %d, holds %d", script.Version, strings.Join(g.log, "\n"), g.Spent(), g.Memory()); err != nil || got != want {
		t.Errorf("error %v, got:\n%s", err, got)
	}
	if other, _ := play(t, body, script.Options{Seed: 8}); other.log[2] == g.log[2] {
		t.Error("the seed makes no difference")
	}
}

// mission has main and three tasks, each waiting on one of fifty squads.
var mission = library(map[string]string{"m.lua": `local squads = {}
	for i = 1, 50 do squads[i] = squad("s") squads[i]:place() end
	local function guard(s)
		local function dead() return s.alive == 0 end
		while true do wait(dead) s:place() end
	end
	function main()
		for i = 1, 3 do task(guard, squads[i]) end
		wait(function() return squads[50].alive == 0 end)
	end`})

func startMission(t testing.TB) (*script.VM, []*squad) {
	var squads []*squad
	vm := script.New(mission, script.Options{Globals: squadGlobals, Host: &squads})
	_ = vm.Load("m.lua") // Run repeats its error
	if _, err := vm.Run(0); err != nil {
		t.Fatal(err)
	}
	return vm, squads
}

func wake(t testing.TB, vm *script.VM, s *squad) {
	s.alive = 0
	if _, err := vm.Run(0); err != nil || s.alive == 0 {
		t.Fatal("the task did not run: ", err)
	}
}

func TestWakeAllocatesNothing(t *testing.T) {
	vm, squads := startMission(t)
	if n := testing.AllocsPerRun(100, func() { wake(t, vm, squads[1]) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func liveBytes(t testing.TB) int {
	vms := make([]*script.VM, 200)
	before := heap()
	for i := range vms {
		vms[i], _ = startMission(t)
	}
	size := (heap() - before) / len(vms)
	for _, vm := range vms {
		vm.Close()
	}
	return size
}

func TestMissionIsSmall(t *testing.T) {
	if size := liveBytes(t); size > 35<<10 {
		t.Errorf("%d bytes live", size)
	}
}

func BenchmarkWake(b *testing.B) {
	vm, squads := startMission(b)
	b.ReportAllocs()
	for b.Loop() {
		wake(b, vm, squads[1])
	}
}

func BenchmarkStart(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		startMission(b)
	}
	b.ReportMetric(float64(liveBytes(b)), "live-B/VM")
}
