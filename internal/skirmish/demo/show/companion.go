package show

import (
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
)

// patience is how many ticks a companion leaves an errand to the people it is with.
const patience = 30 * client.TickRate

// A companion is a bot with manners. Left to itself a bot would race through
// the mission; this one keeps by a person, and lets them press the buttons.
type companion struct {
	bot   client.Bot
	isBot func(schema.Player) bool

	goal   client.Goal
	waited int
	world  replica.World
}

func (c *companion) Play(view *client.View, input []byte) {
	if view.Goal != c.goal {
		c.goal, c.waited = view.Goal, 0
	}
	c.waited++

	// A bot with no goal follows the nearest teammate, so it is shown only people.
	shown := *view
	shown.World = &c.world
	c.world.Reset(view.World.Tick)
	for o := range view.World.All() {
		if o.Owner == view.Player || o.Owner == 0 || !c.isBot(o.Owner) {
			c.world.Add(o)
		}
	}
	if fight := c.goal.Kind == "squad" || c.goal.Kind == "health"; !fight && c.waited <= patience {
		shown.Goal = client.Goal{}
	}
	c.bot.Play(&shown, input)
}
