local keep_postern = require("postern")

function main()
  keep_postern()
end
