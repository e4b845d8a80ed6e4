-- A door just short of the east exit, where friends wait for each other.
local latch, postern = bubble():switch("latch"), bubble():door("postern")

return function()
  wait(function() return latch.on end)
  postern:open()
  wait(function() return false end)
end
