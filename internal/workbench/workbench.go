// Package workbench is "orrery dev": a node that follows a game folder as it is
// edited, shows its mistakes in the page, and lets a designer inspect and
// restart its activities.
//
// It is an ordinary node with two hooks, one round its routes and one round its
// activity actors. No other node has either, and so none has these powers.
//
// It may import the backend, and only cli may import it.
package workbench

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"sync"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/node"
	"github.com/orrery/orrery/internal/page"
	"github.com/orrery/orrery/internal/service/audits"
)

// Options describes a workbench.
type Options struct {
	Dir      string
	Game     client.Game
	Worker   *audits.Worker // if the game can be audited
	Page     bool           // Game is the one that the stock page plays
	Listen   string
	AdminKey string

	// Report is told of each save, each mistake, and what scripts print.
	Report io.Writer

	// Ready is told the node's URL, whether there is a page to open there, and the inspector's URL.
	Ready func(url string, page bool, inspector string)
}

type bench struct {
	Options
	out  *log.Logger
	boot string // differs each time the workbench starts
	key  string // the inspector's

	started chan struct{} // closed once node is set
	node    *node.Node
	roll    roll
	desk    desk

	// restarting is held while activities are replaced, and replaying holds a token for each replay for the inspector.
	restarting sync.Mutex
	replaying  chan struct{}

	mu     sync.Mutex
	folder folder
	notice notice
}

// Run serves the folder until the context ends. It keeps nothing afterwards.
func Run(ctx context.Context, o Options) (err error) {
	if info, err := os.Stat(o.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder: give one that holds %s, or make one with \"orrery new\"", o.Dir, content.Manifest)
	}
	data, err := os.MkdirTemp("", "orrery-dev-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(data)) }()

	b := &bench{Options: o, out: log.New(o.Report, "", 0), boot: rand.Text(), started: make(chan struct{}), replaying: make(chan struct{}, MaxReplays)}
	b.roll.out, b.key = b.out, inspectorKey(cmp.Or(o.AdminKey, rand.Text()))
	// The watch begins first, so that no save falls between it and the reading.
	w := &watcher{dir: o.Dir}
	defer w.close()
	game, found := b.read(w.renew())
	if err := b.start(ctx, game, data); err != nil {
		return err
	}
	b.folder.good = game != nil
	b.show(found, false)
	close(b.started)
	o.Ready(b.node.URL(), o.Page || game == nil || game.Page != nil, b.node.URL()+page.WorkbenchPath+"?key="+b.key)
	b.tell(found)

	for w.wait(ctx) {
		b.reload(ctx, w.renew())
	}
	return b.node.Close()
}

// start runs the node, on a stand-in if there is no game yet.
func (b *bench) start(ctx context.Context, game *content.Game, data string) (err error) {
	empty, err := standIn()
	if err != nil {
		return err
	}
	b.node, err = node.Start(ctx, node.Options{
		Game: cmp.Or(game, empty), Schema: b.Game.Schema, NewSimulation: b.Game.NewSimulation, Worker: b.Worker, Page: b.Page,
		Listen: b.Listen, Data: data, Settings: node.Settings{AdminKey: b.AdminKey},
		Log:      slog.New(slog.NewTextHandler(b.Report, &slog.HandlerOptions{Level: slog.LevelWarn})),
		Activity: b.roll.watch,
		Site:     b.handler,
	})
	return err
}
