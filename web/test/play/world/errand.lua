local crypt = bubble("crypt")
local altar = crypt:zone("altar")
crypt:door("gate") -- It keeps those who walk on at the altar.

function main(saved)
  if saved then
    objective("Carry on with the errand")
  else
    objective("Run the errand", altar)
    wait(function() return altar.players > 0 end)
    reward("candle", 1)
    checkpoint(1, altar)
    objective("Rest")
  end
  wait(function() return false end)
end
