-- Takes every kind of input, and has every kind of effect.
local plaza = bubble("plaza")
local well = plaza:zone("well")

function main()
  local leader = team:list()[1]
  objective("Go to the well", well)
  wait(function() return well.players > 0 end)
  print("at the well, hosted by", plaza.host.id > 0)

  reward("scrap", 5)
  reward("medal", 1, { once = true, to = leader })
  reward("ration", 2, { every = 3600, key = "lunch", to = leader })
  print("spent", spend("scrap", 2, leader), spend("gold", 1, leader))
  print(leader.name, "has", leader:count("scrap"))
  advance("rank", 3, { to = leader })
  checkpoint({ stage = 2 }, well)

  raise("hello", plaza, "from the well")
  wait(function() return raised("welcome") end)
  print("welcomed", raised("welcome"))

  objective("Wait until you are alone")
  wait(function() return team.size == 1 end)
  reward("crown")
end
