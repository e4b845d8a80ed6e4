// Package show runs the demo: a node on the built-in game, bots that join each
// player's fireteam, others that roam as strangers, and a cable to pull. It is
// an ordinary node, which it watches and disturbs only through its links.
//
// It may import the backend; package demo, which only holds files, may not.
package show

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/node"
	"github.com/orrery/orrery/internal/skirmish/demo"
)

// Options describes a demo.
type Options struct {
	Game   client.Game // the stock game
	Listen string
	Log    *slog.Logger

	// Ready is told where to play.
	Ready func(url string)
}

// Run serves the demo until the context ends. It keeps nothing afterwards.
func Run(ctx context.Context, o Options) (err error) {
	folder, err := content.Load(demo.Folder())
	if err != nil {
		return err
	}
	data, err := os.MkdirTemp("", "orrery-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(data)) }()

	board := newSwitchboard()
	n, err := node.Start(ctx, node.Options{
		Game: folder, Schema: o.Game.Schema, Listen: o.Listen, Data: data, Log: o.Log,
		Page: true, PullCable: board.pull, Intercept: board.plug,
	})
	if err != nil {
		return err
	}
	o.Ready(n.URL())
	(&barracks{game: o.Game, folder: folder, server: n.URL(), log: o.Log}).run(ctx, board)
	return n.Close()
}
