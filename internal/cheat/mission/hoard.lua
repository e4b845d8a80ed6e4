-- A short mission with a reward that is worth cheating for.
local cave = bubble("cave")
local guards = cave:squad("camp", { unit = "grunt", count = 6 })
local lever = cave:switch("lever")
local warlord = cave:squad("throne", { unit = "boss" })
local vigour = cave:health(warlord)

local function fight(text, squad)
  squad:place()
  objective(text, squad)
  wait(function() return squad.alive == 0 end)
end

function main()
  fight("Clear the camp", guards)
  reward("scrap", 5)

  objective("Ring the gong", lever)
  wait(function() return lever.on end)

  task(function()
    wait(function() return vigour.fraction <= 0.5 end)
    dialogue("You will never have it!")
  end)
  fight("Kill the warlord", warlord)
  reward("crown", 1, { valuable = true })
end
