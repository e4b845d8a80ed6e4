local lane = bubble("lane")
local approach, lever, gate = lane:zone("approach"), lane:switch("lever"), lane:door("gate")
local dummy = lane:squad("target", { unit = "dummy", count = 1 })

function main()
  objective("Walk to the gate", approach, { seconds = 600 })
  wait(function() return approach.players > 0 end)
  reward("ticket", 1)

  objective("Open the gate", lever)
  wait(function() return lever.on end)
  gate:open()

  dummy:place()
  dialogue("<i>Fire</i> at will.")
  objective("Shoot the dummy", dummy, { progress = 0.5 })
  wait(function() return dummy.alive == 0 end)
  reward("gold_medal", 2)
end
