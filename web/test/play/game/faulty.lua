function main()
  sleep(0.2)
  error("<b>the floor is missing</b>")
end
