-- Ring at the Founder's door, light the undercroft, and put out the Founder.
-- Each player ends with 100 scrap, 3 ingot and, once a week, 1 founders_crown.
local goals = require("lib.goals")
local undercroft, foundry = bubble("undercroft"), bubble("foundry")

local stair, bellows = undercroft:zone("spawn"), undercroft:zone("bellows")
local furnace_door = undercroft:door("furnace door")
local stokers = {
  undercroft:squad("west flue", { unit = "grunt", count = 5 }),
  undercroft:squad("east flue", { unit = "grunt", count = 5 }),
}
local embers = {
  undercroft:flag("west hearth", { goal = "bellows" }),
  undercroft:flag("east hearth", { goal = "bellows" }),
}

local threshold, casting_floor = foundry:zone("spawn"), foundry:zone("casting floor")
local founder = foundry:squad("crucible", { unit = "founder", priority = 100 })
local vitals = foundry:health(founder)
local castings = {
  foundry:squad("north mould", { unit = "grunt", count = 6 }),
  foundry:squad("south mould", { unit = "grunt", count = 6 }),
}
local north_valve = foundry:switch("north valve", { enabled = false })
local south_valve = foundry:switch("south valve", { enabled = false })
local coolant = foundry:flag("cistern", { goal = "crucible" })

local PUMPING_SECONDS, WEEK = 20, 7 * 24 * 60 * 60

-- The fight at the door is the harbour's: see bubbles/harbour.lua.
local function call()
  dialogue("Something under the harbour is still casting sentries. Let's ring its bell.")
  objective("Pass the Founder's door, south of the harbour", stair)
  wait(function() return raised("door answered") end)
  undercroft:unlock()
  goals.reach("Go down to the undercroft", stair)
end

local function kindle()
  team:respawn(stair)
  dialogue("The furnace door lifts by steam. Bring fire to the bellows.")
  goals.besieged(stokers, bellows, function()
    goals.carry("Bring the west ember to the bellows", embers[1])
    goals.carry("Bring the east ember to the bellows", embers[2])
    goals.hold("Work the bellows", bellows, PUMPING_SECONDS)
  end)
  effect("surge")
  reward("scrap", 100)
end

-- What breaks the Founder's shield, at the end of each phase.
local shields = {
  function()
    dialogue("It is casting guards from its own metal.")
    for _, squad in ipairs(castings) do squad:place() end
    for _, squad in ipairs(castings) do goals.clear("Break the castings", squad) end
  end,
  function()
    dialogue("It draws heat through the floor. Shut both valves.")
    goals.use("Shut the north valve", north_valve)
    goals.use("Shut the south valve", south_valve)
  end,
  function()
    dialogue("Its shell is white hot. Quench the crucible.")
    goals.besieged(castings, "crucible", function() goals.carry("Carry the coolant to the crucible", coolant) end)
  end,
}

local function quench()
  goals.reach("Enter the foundry", casting_floor)
  team:respawn(casting_floor)
  encounter() -- the server audits the whole fight, and holds the crown until it has
  founder:place()
  for phase, break_shield in ipairs(shields) do
    effect("roar")
    goals.wound("Defeat the Founder", founder, vitals, 1 - phase / 4)
    break_shield()
    reward("ingot", 1, { key = "phase " .. phase })
  end
  goals.wound("Finish the Founder", founder, vitals, 0)
  effect("quake")
end

function main(saved)
  if saved then
    undercroft:unlock()
  else
    call()
    checkpoint("undercroft", stair)
  end
  foundry:unlock()
  if saved ~= "foundry" then
    kindle()
    checkpoint("foundry", threshold)
  end
  furnace_door:open()
  quench()

  dialogue("The moulds are cooling. The harbour can sleep.")
  reward("founders_crown", 1, { every = WEEK, valuable = true })
  advance("raids", 1)
  sleep(3)
end
