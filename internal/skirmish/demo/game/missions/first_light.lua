-- Board the observatory, grow a new sun in its garden, and carry it to the great orrery.
-- Each player ends with 60 scrap, 1 sunseed, 2 brass_gear and 1 astrolabe.
local station = bubble("observatory")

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

local function clear(text, squad)
  local count = math.max(squad.alive, 1)
  objective(text, squad, { progress = function() return 1 - squad.alive / count end })
  wait(function() return squad.alive == 0 end)
end

local function board()
  dialogue("Meridian has been dark for ninety years. Let's see who is still home.")
  objective("Open the airlock", airlock_switch)
  wait(function() return airlock_switch.on end)
  airlock:open()

  sentries:place()
  dialogue("The old sentries are awake. Keep the crates between you and them.")
  clear("Clear the cargo hold", sentries)
  loaders:place()
  effect("alarm")
  dialogue("That was heard. More of them, in the far corner.")
  clear("Stop the reinforcements", loaders)
  reward("scrap", 20)
end

local function grow()
  garden_switch:enable()
  objective("Unlock the garden", garden_switch)
  wait(function() return garden_switch.on end)
  garden_door:open()
  objective("Find the seedbed", seedbed)
  wait(function() return seedbed.players > 0 end)
  team:respawn(seedbed)

  dialogue("One sunseed is still alive. Guard it while it ripens.")
  objective("Guard the seedbed", seedbed, { seconds = GROWING_SECONDS })
  local waves = task(function()
    while true do
      for _, squad in ipairs(pests) do
        if squad.alive == 0 then
          squad:place()
          squad:move("seedbed")
        end
        sleep(4)
      end
    end
  end)
  sleep(GROWING_SECONDS)
  waves:cancel()
  for _, squad in ipairs(pests) do squad:despawn() end
  effect("bloom")
  reward("scrap", 40)
end

local function carry()
  sunseed:place()
  bridge_door:open()
  wardens:place()
  dialogue("It's ripe. One of you carry it over the bridge; the rest, cover them.")
  objective("Carry the sunseed to the socket", sunseed)
  wait(function() return sunseed.captured end)
  effect("surge")
  reward("sunseed", 1)
  clear("Secure the gallery", wardens)
end

local function confront()
  dome_door:open()
  dialogue("Power is back, and something under the dome has noticed.")
  objective("Enter the dome", dome)
  wait(function() return dome.players > 0 end)
  team:respawn(dome)

  keeper:place()
  effect("roar")
  for phase, threshold in ipairs({ 0.66, 0.33 }) do
    vitals:floor(threshold)
    objective("Defeat the Keeper", keeper, { progress = function() return vitals.fraction end })
    wait(function() return vitals.fraction <= threshold end)
    reward("brass_gear", 1)
    effect("roar")
    dialogue("Its moons are shielding it. Break them first.")
    moons[phase]:place()
    clear("Break the Keeper's moons", moons[phase])
  end
  vitals:floor(0)
  objective("Finish the Keeper", keeper, { progress = function() return vitals.fraction end })
  wait(function() return keeper.alive == 0 end)
  effect("quake")
end

function main()
  board()
  grow()
  carry()
  confront()

  mainspring:enable()
  objective("Wind the mainspring", mainspring)
  wait(function() return mainspring.on end)
  effect("dawn")
  dialogue("Listen. The planets are turning again.")
  reward("astrolabe", 1)
  sleep(3)
end
