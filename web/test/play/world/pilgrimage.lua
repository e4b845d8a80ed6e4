local crypt = bubble("crypt")
local altar = crypt:zone("altar")
crypt:door("gate") -- It keeps those who walk on at the altar.

function main()
  objective("Reach the altar", altar)
  wait(function() return altar.players == 2 end)
  objective("Keep the vigil")
  wait(function() return false end)
end
