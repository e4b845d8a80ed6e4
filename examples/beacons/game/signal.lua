-- Light two beacons, and the first again. Each player ends with 3 ember.
local moor = bubble("moor")
local west, east = moor:beacon("west hill"), moor:beacon("east hill", { seconds = 5 })

local function light(text, beacon)
  objective(text, beacon)
  wait(function() return beacon.lit end)
  reward("ember", 1)
end

function main()
  light("Light the west beacon", west)
  light("Light the east beacon", east)
  west:douse()
  dialogue("The wind has taken the west one.")
  light("Light it again", west)
end
