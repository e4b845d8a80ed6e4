-- Pays each player a ticket, and ends once a second player has hosted.
local room = bubble("room")

on("join", function(player) reward("ticket", 1, { to = player }) end)

function main()
  wait(function() return room.host end)
  local first = room.host
  objective("Take over from " .. first.name)
  wait(function() return room.host ~= first end)
  reward("baton", 1, { to = room.host })
end
