package catalog

import (
	"context"
	"maps"
	"strings"

	"github.com/orrery/orrery/internal/content"
)

// Split takes apart the name of an edition that holds a player's map.
func Split(name string) (base, id string, derived bool) {
	return strings.Cut(name, content.MapSeparator)
}

// With returns the edition with a player's map in it. All that the map does not change is shared.
func (e *Edition) With(m *content.PlayerMap) (*Edition, error) {
	game, err := e.Game.With(m)
	if err != nil {
		return nil, err
	}
	replaced := game.Activities[m.Activity].PlayerMaps
	derived := &Edition{Game: game, Schema: e.Schema, Scripts: e.Scripts, Settings: maps.Clone(e.Settings)}
	return derived.settle(func(b *content.Bubble) bool { return b.Name == replaced || b.LeadsTo(replaced) })
}

func (c *Catalog) derive(base, id string) (*Edition, error) {
	m, err := c.PlayerMap(id)
	if err != nil {
		return nil, err
	}
	edition, err := c.wait(context.Background(), base, false) // the archive bounds its own time
	if err != nil {
		return nil, err
	}
	return edition.With(m)
}
