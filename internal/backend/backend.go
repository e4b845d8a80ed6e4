// Package backend lists the actors that make up a node. The real runtime and
// the simulator both take this list, so nothing is wired twice.
package backend

import (
	"slices"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/auditor"
	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/gateway"
	"github.com/orrery/orrery/internal/player"
	"github.com/orrery/orrery/internal/relay"
	"github.com/orrery/orrery/internal/world"
)

// Kinds returns every kind of actor.
func Kinds(games *catalog.Catalog, verify gateway.Verifier) []actor.Kind {
	return append(slices.Concat(world.Kinds(games), relay.Kinds(games)), gateway.Kind(games, verify), player.Kind(), activity.Kind(games), auditor.Kind(games))
}
