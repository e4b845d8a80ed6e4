-- A fight for something valuable, so that all of it is audited.
local warlord = bubble("cave"):squad("throne", { unit = "boss" })

function main()
  warlord:place()
  objective("Kill the warlord", warlord)
  wait(function() return warlord.alive == 0 end)
  reward("crown", 1, { valuable = true })
end
