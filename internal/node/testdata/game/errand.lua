-- Ends when a second player joins.
local version = "one"

function main()
  objective(version)
  wait(function() return team.size == 2 end)
  reward(version, 1)
end
