package trial

import (
	"cmp"
	"fmt"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/dispatch"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/world"
)

const (
	// lastWords is how long a station is given to leave, or to read its inventory.
	lastWords = 15 * time.Second

	// clearedWithin is how long after the last player the server must have let go of everything.
	clearedWithin = world.HoldMission + world.HoldSeat + 2*dispatch.IdleTimeout
)

// disperse has the crowd go: some leave, some close their games, and some just
// vanish. When the server has had time to forget them, they read their inventories.
func (c *crowd) disperse() {
	c.over = true
	for _, p := range c.Rig.Players {
		if p.Station != nil && c.Rand.IntN(2) == 0 {
			p.Station.Leave()
		}
		c.Clock.After(c.between(0, lastWords), func() { p.Kill(c.Rand.IntN(2) == 0) })
	}
	c.advance(lastWords + clearedWithin)
	left := c.leftBehind()
	if left != nil {
		left = c.when(left)
	}

	for _, p := range c.Rig.Players {
		p.Launch()
	}
	c.advance(lastWords)
	for _, p := range c.Rig.Players {
		c.check(c.accounts.close(mail.Player(p.ID), p.Station.Status().Inventory))
	}
	// An unpaid reward keeps its activity running, and is the better explanation.
	c.broken = cmp.Or(c.broken, left)
}

// leftBehind returns an error if any actor is running or pinned, or any fireteam or instance is stored.
func (c *crowd) leftBehind() (err error) {
	found := func(id actor.ID, state string) {
		if err == nil {
			err = fmt.Errorf("%v after everyone had gone, %s was still %s", clearedWithin, id, state)
		}
	}
	for _, kind := range []string{mail.FireteamKind, mail.InstanceKind, mail.ActivityKind, mail.AuditorKind, mail.DirectoryKind, mail.PlayerKind, mail.SessionKind} {
		c.Node.Each(kind, func(id actor.ID, _ actor.Actor) { found(id, "running") })
		for _, id := range c.Disk.IDs(kind) {
			if c.Disk.Pinned(id) {
				found(id, "pinned")
			} else if (kind == mail.FireteamKind || kind == mail.InstanceKind) && len(c.Disk.Journal(id)) > 0 {
				found(id, "stored")
			}
		}
	}
	return err
}
