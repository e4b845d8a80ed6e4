-- The harbour: wreckers raid the quay, and a raid party may ring at the Founder's door.
-- A bubble has one objective, so the two take turns.
local commons = require("lib.commons")
local harbour = bubble()

commons.mites("warehouse", 4)
commons.mites("west stacks", 4)
commons.mites("east stacks", 4)
commons.chest("pier chest")
commons.chest("warehouse chest")
commons.crystal("pier crystal")
commons.crystal("quay crystal")

local compass = harbour:zone("compass")
local wreckers = commons.warband("compass", { "compass north", "compass south" })

local bell = harbour:switch("bell", { enabled = false })
local doorkeepers = commons.warband("forecourt", { "forecourt west", "forecourt east" })

local FIRST_CALM, CALM_SECONDS = 30, 90
local BELL_SECONDS, DOOR_SECONDS = 45, 180

local admitted = {}
on("leave", function(player) admitted[player] = nil end)

local function callers()
  local list = {}
  for _, player in ipairs(team:list("raid")) do
    if not admitted[player] then table.insert(list, player) end
  end
  return list
end

-- Offers the bell to the raid party alone, and reports whether they rang it.
local function ring()
  objective("The raid party may ring the Founder's bell", bell)
  local deadline = now() + BELL_SECONDS
  while not bell.on and #callers() > 0 and now() < deadline do
    local party = callers()
    bell:offer(party)
    wait(function() return bell.on or #callers() ~= #party end, deadline - now())
  end
  local rung = bell.on
  bell:reset()
  bell:disable()
  objective()
  return rung
end

-- Anyone may fight the Doorkeeper, but only a raid's own mission can unlock the door.
local function answer_door()
  if ring() and commons.fight("Defeat the Doorkeeper", doorkeepers, DOOR_SECONDS) then
    local party = team:list("raid")
    for _, player in ipairs(party) do admitted[player] = true end
    raise("door answered", party)
    dialogue("The Founder's door opens, but only to those who rang.")
    reward("door_shard", 1, { every = 600 })
  end
end

function main(restarted)
  commons.start(not restarted)
  local due = now() + (restarted and CALM_SECONDS or FIRST_CALM)
  while now() < due do
    if wait(function() return #callers() > 0 end, due - now()) then answer_door() end
  end
  commons.event("Wreckers are landing on the quay", compass, function()
    return commons.fight("Sink the Wrecker", wreckers)
  end)
  restart(true)
end
