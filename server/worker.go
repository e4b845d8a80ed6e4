package server

import (
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/service/audits"
	"github.com/orrery/orrery/internal/skirmish"
)

// Worker is a game whose hosts a node can audit: see [Config].
type Worker struct {
	game   client.Game
	worker *audits.Worker
}

// NewWorker must be called once, first thing in main or for a package's variable.
// A node replays hosts in another process, which is this program started again
// with the same arguments. There NewWorker does that work, and never returns.
//
// A game that does not say that it is deterministic is not audited.
func NewWorker(game client.Game) *Worker { return &Worker{game, audits.Enlist("server", game)} }

// stock needs no call from the program.
var stock = &Worker{skirmish.Game, audits.Enlist("stock", skirmish.Game)}
