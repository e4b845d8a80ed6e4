package check

import (
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/content"
)

// PlayerMap checks a player's map as part of an edition, with the script of the activity that it is for.
func PlayerMap(edition *catalog.Edition, m *content.PlayerMap, game client.Game) Report {
	c := newChecker(game)
	var err error
	if c.edition, err = edition.With(m); err != nil {
		c.include(m.File, err)
		return c.sorted()
	}
	c.Warnings, c.line = append(c.Warnings, c.edition.Warnings...), c.edition.Line
	c.checkScript(role{Script: c.edition.Activities[m.Activity].Script})
	c.checkExits(c.edition.Activities[m.Activity].PlayerMaps)
	return c.sorted()
}
