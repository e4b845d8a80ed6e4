-- The terraces: every so often a comet falls on the sundial, and draws a crowd.
local commons, goals = require("lib.commons"), require("lib.goals")

commons.mites("orchard trees", 4)
commons.mites("east lawn", 4)
commons.mites("fountain steps", 4)
commons.chest("orchard chest")
commons.chest("grotto chest")
commons.crystal("grotto crystal")
commons.crystal("fountain crystal")

local sundial = bubble():zone("sundial")
local scavengers = commons.warband("east lawn", { "sundial north", "sundial south" })

local FIRST_CALM, CALM_SECONDS = 25, 70
local COOLING_SECONDS, COOLING_LIMIT = 15, 50

local function comet()
  return goals.besieged(scavengers.escort, sundial, function()
    return goals.hold("Guard the comet while it cools", sundial, COOLING_SECONDS, COOLING_LIMIT)
  end) and commons.fight("Drive off the Comet Eater", scavengers)
end

function main(restarted)
  commons.start(not restarted)
  sleep(restarted and CALM_SECONDS or FIRST_CALM)
  commons.event("A comet is falling on the sundial", sundial, comet)
  restart(true)
end
