local keep_postern = require("postern")
local market = bubble()
local lever, gate = market:switch("lever", { enabled = false }), market:door("gate")
local queue = market:zone("lever")

function main()
  wait(function() return queue.players == 3 end)
  lever:offer(team:list("pilgrimage"))
  objective("<b>Pilgrims</b> may open the gate", lever, { seconds = 600 })
  wait(function() return lever.on end)
  gate:open()
  objective()
  keep_postern()
end
