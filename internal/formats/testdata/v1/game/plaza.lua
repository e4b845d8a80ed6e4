-- Starts afresh once, with sensors, an objective, a line and an effect to carry over.
local plaza = bubble("plaza")
local gate = plaza:door("gate")
local guards = plaza:squad("camp", { count = 4 })

function main(state)
  if state then
    print("round", state.round, gate.is_open, guards.alive)
    sleep(math.huge)
  end
  wait(function() return raised("hello") end)
  gate:open()
  guards:place()
  objective("Mind the gate")
  dialogue("Welcome")
  raise("welcome", nil, 42)
  restart({ round = 2 })
end
