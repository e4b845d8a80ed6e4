// Package standin plays bubbles that a game's simulation cannot.
package standin

import "github.com/orrery/orrery/client"

// Wrap returns the game and the bot for one station.
func Wrap(game client.Game, seed uint64) (client.Game, client.Bot) { return game, game.NewBot(seed) }
