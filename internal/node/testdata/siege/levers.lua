-- Each pull waits for the node, the host and the database in turn, so any delay adds up.
local lever = bubble("room"):switch("lever")

function main()
  wait(function() return team.size == 2 end)
  for pull = 1, 12 do
    lever:reset()
    objective("Pull " .. pull, lever)
    wait(function() return lever.on end)
  end
  reward("medal", 1)
end
