function main()
  for second = 1, 1e6 do
    objective(tostring(second))
    sleep(1)
  end
end
