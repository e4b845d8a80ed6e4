-- The server only seats people. What they say never reaches a script.
function main()
  wait(function() return false end)
end
