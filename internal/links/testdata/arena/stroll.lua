local den = bubble("plaza"):zone("den")

function main()
  objective("Wait in the den", den)
  wait(function() return false end)
end
