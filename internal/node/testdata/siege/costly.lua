-- Starting it is work for the node.
function main()
  for _ = 1, 5000 do end
  sleep(3600)
end
