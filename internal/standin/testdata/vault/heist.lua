-- Uses every kind of sensor. Each player ends with 1 badge and 3 gold.
local vault = bubble("vault")
local lever, alarm = vault:switch("lever"), vault:switch("alarm", { enabled = false })
local lobby, stairs = vault:zone("lobby"), vault:zone("stairs")
local guards = vault:squad("lobby", { count = 3 })
local vitals = vault:health(guards)
local drill = vault:drill("safe")
local loot = vault:flag("safe", { goal = "van" })

local function fight()
  assert(vitals.fraction == 1, "a squad was hurt before it was placed")
  guards:place()
  vitals:floor(0.4)
  wait(function() return vitals.fraction <= 0.4 end)
  sleep(2)
  print("at the floor", vitals.fraction, guards.alive)

  team:respawning(false)
  team:wipe()
  vitals:floor(0)
  sleep(5)
  print("while dead", vitals.fraction, team.alive, lobby.players)
  team:respawning(true)
  wait(function() return guards.alive == 0 end)
  reward("badge", 1)
end

function main()
  wait(function() return lever.on end)
  assert(lever.used_by.name, "nobody used the lever")

  objective("Gather in the lobby", lobby)
  wait(function() return lobby.players == team.size end)
  wait(function() return stairs.players > 0 end)
  wait(function() return stairs.players == 0 end)
  fight()

  drill:start()
  wait(function() return drill.depth == 2.5 end)
  print("drilled", drill.through, drill.pins, drill.stage, drill.sparks > 0, drill.driller ~= nil, #drill:crew() > 0)

  loot:place()
  wait(function() return loot.carrier end)
  wait(function() return loot.captured end)
  assert(loot.captured_by and not alarm.on)
  reward("gold", 3)
end
