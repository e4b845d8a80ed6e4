// Command orrery serves, checks and tests games that run on the stock simulation.
package main

import (
	"github.com/orrery/orrery/cli"
	"github.com/orrery/orrery/internal/skirmish"
)

func main() { cli.Main(skirmish.Game) }
