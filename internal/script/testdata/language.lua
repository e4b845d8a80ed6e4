-- Plain Lua 5.1. language.txt is what Lua 5.1.5 prints for this file.
local function show(name, ...) print(name, select("#", ...), ...) end
local function id(...) return ... end
local function fails(f, ...) return not pcall(f, ...) end

-- Constructs that gopher-lua's compiler gets wrong unaided.
do local a, b = 1, 2; a, b = b, a; show("swap", a, b) end
do local t, i = {}, 1; t[i], i = "x", 2; i, t[i] = 3, "y"; show("targets", t[1], t[2], t[3]) end
do local a, b, c; a, b, c = id(1, 2); show("spread", a, b, c) end
show("last parameter", (function(s) local k = 5; s = nil or id(s); s = (id(s)); return s, k end)("s"))
show("one vararg", (function(...) local a, b = 1, 2; a = (...); return a, b end)(7, 8))
do local id = function(x) return id(x) + 1 end; show("shadow", id(1)) end
show("keyed call", #{ 1, x = id(2) })
show("stale nil", (function(n)
  local x
  while true do
    local y
    if n == 2 then return x, y end
    n, y = n + 1, "stale"
  end
end)(1))
do
  local get
  while true do
    if id(true) then local x = "kept"; get = function() return x end; break end
  end
  local y, z = "y", "z"
  show("break", get(), y, z)
end
do id(1, 2, 3, 4); local n = 0; for _ in next, { 1, 2 } do n = n + 1 end; show("next", n) end
do
  local t = { 1,2,3,4,5,6,7,8,9,10,1,2,3,4,5,6,7,8,9,10,1,2,3,4,5,6,7,8,9,10,1,2,3,4,5,6,7,8,9,10,1,2,3,4,5,6,7,8,9,10,
    x = id(0), id("a", "b") }
  show("full batch", #t, t[1], t[51], t[52])
end
do local n = 0; local function up() n = n + 1 end; pcall(error); up(); show("upvalue after error", n) end
do local n = 0; repeat while true do break end; n = n + 1 until n == 3; show("jump to jump", n) end

-- Numbers.
show("numerals", 0010, 0x1F, 1e2, .5, 1e999, 3 % -2, -3 % 2, 5.5 % 2, 2 ^ 10, 2 ^ 0.5, -2 ^ 2, 10 ^ -2)
show("text", 0.1 + 0.2, 1 / 3, 1e14, 1e15, 123456789012345, 2 ^ 53, 1e-5, -1 / 0, 100 .. "", "10" + 1, "0x10" * 1)
show("tonumber", tonumber(" 010 "), tonumber("1_0"), tonumber("0b1"), tonumber(""), tonumber("1e"), tonumber("z", 36), tonumber("8", 8), tonumber({}))
show("math", math.floor(-1.5), math.fmod(-7, 3), math.max(1, 3, 2), math.min(2, 1), math.log10(1000), 8 ^ (1 / 3), math.modf(-1.25))
show("angles", math.sin(math.pi), math.cos(1), math.tan(1), math.atan2(-1, -1), math.asin(1), math.acos(-1), math.deg(1), math.exp(1), math.tanh(1))

-- Tables.
show("length", #{ 1, nil, 3 }, #{ nil }, #{ n = 1 }, unpack({ 1, nil, 3 }))
do local t = {}; for i = 100, 1, -1 do t[i] = i end; show("backwards", #t, t[100], table.maxn({ [7.5] = 1, 1 })) end
do
  local t, n = { 1, 2, 3, a = 1, b = 2, [10] = 1, [0] = 1 }, 0
  for k in pairs(t) do t[k] = nil; n = n + 1 end
  show("clear", n, next(t))
end
do
  local t = { "a", "c" }
  table.insert(t, 2, "b"); table.insert(t, "d"); table.insert(t, 1, 0)
  show("insert", table.concat(t, ","), table.remove(t, 1), table.remove(t), table.concat(t, "", 2, 3), table.remove({}))
end
do local t = { 5, 3, 9, 1, 7 }; table.sort(t); show("sort", unpack(t)); table.sort(t, function(a, b) return a > b end); show("down", unpack(t)) end
show("select", select(-1, 1, 2), select(2, 1, 2, 3))
show("bad keys", fails(rawset, {}, nil, 1), fails(function() ({})[0 / 0] = 1 end), fails(next, {}, "x"))

-- Metatables.
do
  local V = {}
  V.__index = V
  local function v(n) return setmetatable({ n = n }, V) end
  function V.__add(a, b) return v(a.n + b.n) end
  function V.__unm(a) return v(-a.n) end
  function V.__pow(_, b) return b end
  function V.__eq(a, b) return a.n == b.n end
  function V.__lt(a, b) return a.n < b.n end
  function V.__call(a, x) return a.n * x end
  function V.__concat(a, b) return tostring(a) .. "~" .. tostring(b) end
  function V.__tostring(a) return "v" .. a.n end
  function V:twice() return self + self end
  show("operators", -v(1):twice(), v(1) ^ 4, v(1) == v(1), v(1) <= v(2), v(3)(2), "a" .. 1 .. v(1) .. "b" .. "c", pcall(v(2), 2))
  local seen = {}
  local t = setmetatable({}, { __index = function(_, k) return k .. "!" end, __newindex = seen, __metatable = "no" })
  t.x = 1
  show("proxy", t.x, seen.x, rawget(t, "x"), getmetatable(t), fails(setmetatable, t, {}))
end

-- Errors.
show("error", select(2, pcall(error, { code = 1 })).code, pcall(error, "plain"))
show("assert", select(2, pcall(assert, 1, 2)), pcall(assert, false, "why"))
show("xpcall", xpcall(function() error("e", 0) end, function(e) return e .. "!" end))
show("overflow", fails(function() local function f() return 1 + f() end f() end))
show("tail calls", (function() local function f(n) if n == 0 then return "end" end return f(n - 1) end return f(10000) end)())

-- Strings.
show("pieces", ("hello"):sub(2, -2), ("x"):sub(5), ("ab"):rep(2), ("aé"):upper(), ("abc"):reverse(), string.char(65, 66), ("abc"):byte(-2, 9))
show("format", ("%5d|%-5d|%05.1f|%x|%#o|%+.2e|%g|%g|%.3s|%5s|%-3s|%c|%%|%i"):format(42, 42, 2.25, 255, 8, 1234.5, 1e6, 0.0001, "abcdef", "é", 1, 65, -3.9))
show("quote", ("%q"):format('a"\n\0\\'))
show("find", ("a.b"):find(".", 1, true), ("abc"):find("", 10), ("abc"):find("b", -1), ("hello"):find("(l)(l)"))
show("match", ("k = v"):match("^(%w+)%s*=%s*(%w+)$"), ("f(a(b))c"):match("%b()"), ("abab"):match("(ab)%1"), ("a]-"):match("[]-]+"), ("abc"):match("()b()"))
show("lazy", ("<a><b>"):match("<(.-)>"), ("THE (quick) fox"):find("%f[%a]%l+"))
show("gsub", ("abc"):gsub("", "-"), ("abc"):gsub("%w*", "x"), ("aaa"):gsub("^a", "b"), ("a b"):gsub("(%w) (%w)", "%2%%%1%0"), ("aaa"):gsub("a", "b", 2))
show("gsub with", ("$a $b"):gsub("%$(%w)", { a = 1 }), ("ab"):gsub(".", function(c) return c == "a" and c:upper() end))
do local t = {}; for k, v in ("a=1, ^b=2"):gmatch("(%w)=(%d)") do t[#t + 1] = v .. k end; show("gmatch", ("a^b"):gmatch("^b")(), unpack(t)) end
show("bad patterns", fails(string.find, "a", "[a"), fails(string.find, "a", "(a"), fails(string.find, "a", "a%"), fails(string.gsub, "a", "a", "%2"))

-- Coroutines.
do
  local co
  co = coroutine.create(function(a, b)
    show("inside", coroutine.status(co), coroutine.running() == co, coroutine.yield(a + b))
    error("over", 0)
  end)
  show("first", coroutine.resume(co, 1, 2))
  show("second", coroutine.resume(co, "x", "y"))
  show("third", type(co), coroutine.status(co), coroutine.resume(co))
  local t = {}
  for n in coroutine.wrap(function() for i = 1, 3 do coroutine.yield(i) end end) do t[#t + 1] = n end
  show("generator", table.concat(t), pcall(coroutine.wrap(function() error({}) end)) == false)
end

-- Globals.
function string.shout(s) return s:upper() .. "!" end
show("extended", ("hi"):shout(), _VERSION)
unpack = nil
show("removed", unpack, _G._G == _G, _G.print == print)
setmetatable(_G, { __index = function(_, k) return "no " .. k end })
show("strict", missing)

function main() end
