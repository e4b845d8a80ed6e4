// Package show runs the demo: a node on the built-in game, bots that join each
// player's fireteam, others that roam as strangers or fight in matches, and a
// cable to pull. It is an ordinary node, which it watches and disturbs only
// through its links and routes.
//
// It may import the backend; package demo, which only holds files, may not.
package show

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/node"
	"github.com/orrery/orrery/internal/service/audits"
	"github.com/orrery/orrery/internal/skirmish/demo"
)

// welcome is the message of the day.
const welcome = `{"content": {"text": "The harbour is open, and the bots could use a friend."}}`

// Options describes a demo.
type Options struct {
	Game   client.Game // the stock game
	Worker *audits.Worker
	Listen string
	Log    *slog.Logger

	// Ready is told where to play, and the key that opens the console there.
	Ready func(url, adminKey string)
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

	board, key := newSwitchboard(), rand.Text()
	n, err := node.Start(ctx, node.Options{
		Game: folder, Schema: o.Game.Schema, Worker: o.Worker, Listen: o.Listen, Data: data, Log: o.Log,
		Page: true, PullCable: board.pull, Intercept: board.plug, Settings: node.Settings{AdminKey: key},
	})
	if err != nil {
		return err
	}
	admin := operator{n.URL(), key}
	if err := admin.call(ctx, "POST /v1/admin/titles/motd", welcome, nil); err != nil {
		return errors.Join(err, n.Close())
	}
	o.Ready(n.URL(), key)
	(&barracks{game: o.Game, folder: folder, log: o.Log, accounts: accounts{servers: []string{n.URL()}, log: o.Log}}).run(ctx, board, admin)
	return n.Close()
}
