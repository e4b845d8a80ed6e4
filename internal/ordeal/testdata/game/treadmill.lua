-- Pays for every pull of a lever, until a fourth player joins. So rewards are
-- always on their way, and the test says when the mission ends.
local edition = 1
local lever = bubble("mill"):switch("lever")

function main()
  local round = 0
  repeat
    round = round + 1
    lever:reset()
    objective(tostring(round), lever)
    wait(function() return lever.on end)
    reward("coin", 1)
    reward("gem", round)
  until team.size > 3
  reward("rounds", round)
  reward("edition", edition)
end
