local dummies = bubble("pit"):squad("den", { unit = "dummy", count = 2 })

function main()
  while true do
    dummies:place()
    objective("Shoot the dummies", dummies)
    wait(function() return dummies.alive == 0 end)
    reward("wave", 1)
  end
end
