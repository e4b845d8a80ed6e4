// Package standin plays the bubbles that a game's own simulation cannot, with
// a world that has no geometry and simply satisfies its sensors. It shows that
// a script is sound, and nothing about whether its fights can be won.
//
// It imports only Orrery's public packages.
package standin

import "github.com/orrery/orrery/client"

// Wrap returns the game and the bot for one station. They stand in for a bubble
// with no map, and for every bubble if the game lacks a simulation or a bot.
func Wrap(game client.Game, seed uint64) (client.Game, client.Bot) {
	b, newOwn := &bot{}, game.NewSimulation
	if newOwn != nil && game.NewBot != nil {
		b.own = game.NewBot(seed)
	}
	game.NewSimulation = func(bubble client.Bubble) (client.Simulation, error) {
		if b.own != nil && bubble.Level.Grid != nil {
			return newOwn(bubble)
		}
		return &world{goal: &b.goal}, nil
	}
	return game, b
}

// StandsIn tells the station not to offer this world for audits.
func (*world) StandsIn() {}

// A bot passes the objective to its own station's stand-in, since a simulation
// is not otherwise told of it. Whichever station hosts therefore knows it.
type bot struct {
	own  client.Bot // nil if the stand-in plays every bubble
	goal client.Goal
}

func (b *bot) Play(view *client.View, input []byte) {
	b.goal = view.Goal
	if b.own != nil && view.Level.Grid != nil {
		b.own.Play(view, input)
	}
}
