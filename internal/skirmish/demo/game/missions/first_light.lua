-- Cross the harbour and the terraces, board the observatory, grow a new sun in
-- its garden, and carry it to the great orrery.
-- Each player ends with 60 scrap, 1 sunseed, 2 brass_gear and, the first time, 1 astrolabe.
local goals = require("lib.goals")
local station = bubble("observatory")

local harbourmaster = bubble("harbour"):zone("harbourmaster")
local lookout = bubble("terraces"):zone("lookout")

local dock = station:zone("spawn")
local airlock_switch, airlock = station:switch("airlock switch"), station:door("airlock")
local sentries = station:squad("hold centre", { unit = "grunt", count = 6 })
local loaders = station:squad("hold corner", { unit = "grunt", count = 8 })

local garden_switch = station:switch("garden switch", { enabled = false })
local garden_door, seedbed = station:door("garden door"), station:zone("seedbed")
local pests = {
  station:squad("garden west", { unit = "grunt", count = 3 }),
  station:squad("garden north", { unit = "grunt", count = 3 }),
}

local sunseed = station:flag("seedbed", { goal = "socket" })
local bridge_door = station:door("bridge door")
local wardens = station:squad("gallery", { unit = "grunt", count = 8 })

local dome_door, dome = station:door("dome door"), station:zone("dome entrance")
local keeper = station:squad("orrery", { unit = "boss", count = 1 })
local vitals = station:health(keeper)
local moons = {
  station:squad("dome west", { unit = "grunt", count = 6 }),
  station:squad("dome east", { unit = "grunt", count = 6 }),
}
local mainspring = station:switch("mainspring", { enabled = false })

local GROWING_SECONDS = 45

local function set_out()
  dialogue("The observatory has been dark for ninety years. Let's see who is still home.")
  goals.reach("Get a pass from the harbourmaster", harbourmaster)
  for _, player in ipairs(team:list()) do
    if player:count("boarding_pass") == 0 then reward("boarding_pass", 1, { to = player }) end
  end
  dialogue("The way is east, over the terraces. Others have their own business there.")
  goals.reach("Cross the terraces to the lookout", lookout)
  goals.reach("Take the skybridge to the observatory", dock)
end

local function board()
  goals.use("Open the airlock", airlock_switch)
  local stowaway
  for _, player in ipairs(team:list()) do
    if not spend("boarding_pass", 1, player) then stowaway = player end
  end
  airlock:open()

  sentries:place()
  if stowaway then
    dialogue(stowaway.name .. " has no pass. Here come the sentries.")
    sentries:move(dock)
  else
    dialogue("The passes worked, but the old sentries are awake. Keep the crates between you and them.")
  end
  goals.clear("Clear the cargo hold", sentries)
  loaders:place()
  effect("alarm")
  dialogue("That was heard. More of them, in the far corner.")
  goals.clear("Stop the reinforcements", loaders)
  reward("scrap", 20)

  goals.use("Unlock the garden", garden_switch)
  garden_door:open()
  goals.reach("Find the seedbed", seedbed)
end

local function grow()
  dialogue("One sunseed is still alive. Guard it while it ripens.")
  objective("Guard the seedbed", seedbed, { seconds = GROWING_SECONDS })
  goals.besieged(pests, seedbed, function() sleep(GROWING_SECONDS) end)
  effect("bloom")
  reward("scrap", 40)

  bridge_door:open()
  wardens:place()
  dialogue("It's ripe. One of you carry it over the bridge; the rest, cover them.")
  goals.carry("Carry the sunseed to the socket", sunseed)
  effect("surge")
  reward("sunseed", 1)
  goals.clear("Secure the gallery", wardens)

  dome_door:open()
  dialogue("Power is back, and something under the dome has noticed.")
  goals.reach("Enter the dome", dome)
end

local function confront()
  encounter() -- the server audits the whole fight, and holds the astrolabe until it has
  keeper:place()
  effect("roar")
  for phase, threshold in ipairs({ 0.66, 0.33 }) do
    goals.wound("Defeat the Keeper", keeper, vitals, threshold)
    reward("brass_gear", 1)
    effect("roar")
    dialogue("Its moons are shielding it. Break them first.")
    moons[phase]:place()
    goals.clear("Break the Keeper's moons", moons[phase])
  end
  goals.wound("Finish the Keeper", keeper, vitals, 0)
  effect("quake")

  goals.use("Wind the mainspring", mainspring)
  effect("dawn")
  dialogue("Listen. The planets are turning again.")
  reward("astrolabe", 1, { once = true, valuable = true })
  sleep(3)
end

-- A chapter with a zone begins with a checkpoint there, and with the doors behind it open.
local chapters = {
  { play = set_out },
  { play = board, zone = dock, behind = {} },
  { play = grow, zone = seedbed, behind = { airlock, garden_door } },
  { play = confront, zone = dome, behind = { airlock, garden_door, bridge_door, dome_door } },
}

function main(saved)
  for number = saved or 1, #chapters do
    local chapter = chapters[number]
    if chapter.zone then
      for _, door in ipairs(chapter.behind) do door:open() end
      checkpoint(number, chapter.zone)
      -- Gathering at the dock would snatch friends who are a step behind on the skybridge.
      if chapter.zone ~= dock then team:respawn(chapter.zone) end
    end
    chapter.play()
  end
  if not saved then stat("first_light_seconds", math.ceil(now())) end
end
