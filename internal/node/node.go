// Package node joins the backend's actors to a store, real links and HTTP.
// Package server is its public face.
package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/backend"
	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/cluster"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/gateway"
	"github.com/orrery/orrery/internal/identity"
	"github.com/orrery/orrery/internal/links"
	"github.com/orrery/orrery/internal/page"
	"github.com/orrery/orrery/internal/store"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/transport"
)

// DefaultListen is where a node listens unless told otherwise.
const DefaultListen = "127.0.0.1:7350"

// Limits on HTTP requests. Links have their own.
const (
	readHeaderTimeout = 10 * time.Second
	idleTimeout       = time.Minute
	maxHeaderBytes    = 32 << 10
)

// Options describes a node.
type Options struct {
	Game   *content.Game
	Schema *schema.Schema // of the program's own simulation
	Listen string
	Data   string // the folder for the database
	Log    *slog.Logger

	// Database is a postgres:// URL, to use in place of Data. The nodes that share it form a cluster.
	Database string

	// The nodes talk through the cluster at the URL NATS or, if that is empty,
	// directly: each listens on ClusterListen, and has the others dial ClusterAdvertise.
	NATS, ClusterListen, ClusterAdvertise string

	// Kinds are the program's own.
	Kinds []actor.Kind

	// HostKey lets dedicated hosts sign in. If it is empty, none can.
	HostKey string

	// Page serves the stock game's page, on which PullCable, if set, is a button.
	Page      bool
	PullCable func(code string) error

	// Intercept, if set, stands between each link and its session.
	Intercept func(transport.Link) transport.Link
}

// Node is a running server.
type Node struct {
	url     string
	actors  *cluster.Node
	mux     *http.ServeMux
	closers []func() error
}

// Start returns once the node is ready. The context bounds only the start.
func Start(ctx context.Context, o Options) (*Node, error) {
	n := &Node{mux: http.NewServeMux()}
	if err := n.start(ctx, o); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

// URL is where players reach the node from this machine.
func (n *Node) URL() string { return n.url }

// Handle adds an HTTP route.
func (n *Node) Handle(pattern string, handler http.Handler) { n.mux.Handle(pattern, handler) }

// Close stops the node. Its activities go on when it is next started.
func (n *Node) Close() error {
	var errs []error
	for _, closer := range slices.Backward(n.closers) {
		errs = append(errs, closer())
	}
	n.closers = nil
	return errors.Join(errs...)
}

func (n *Node) start(ctx context.Context, o Options) error {
	if o.HostKey != "" && len(o.HostKey) < identity.MinHostKey {
		return fmt.Errorf("the host key must have at least %d characters", identity.MinHostKey)
	}
	if err := o.checkCluster(); err != nil {
		return err
	}
	db, err := store.Open(ctx, cmp.Or(o.Database, o.Data))
	if err != nil {
		return err
	}
	n.closers = append(n.closers, db.Close)
	games, err := catalog.New(o.Game, o.Schema, func(hash string) ([]byte, error) { return db.Content(context.Background(), hash) })
	if err != nil {
		return err
	}
	if err := db.PutContent(ctx, o.Game.Hash, o.Game.Archive()); err != nil {
		return err
	}
	tokenKey, err := db.Secret(ctx, "tokens")
	if err != nil {
		return err
	}
	linkKey, err := db.Secret(ctx, "links")
	if err != nil {
		return err
	}

	sockets, started := gateway.NewSockets(), make(chan struct{})
	defer close(started)
	listener, err := n.listen(o, linkKey, sockets, started)
	if err != nil {
		return err
	}
	// The actors start later and so stop first, or they would take each closing link for a host that has gone.
	if err := n.startActors(ctx, o, db, backend.Kinds(games, identity.Key(tokenKey).Verify), sockets); err != nil {
		return err
	}

	listener.Mount(n.mux)
	identity.Mount(n.mux, tokenKey, db)
	identity.MountHosts(n.mux, tokenKey, db, o.HostKey)
	n.mux.HandleFunc("GET /healthz", n.health)
	if o.Page {
		n.mux.Handle("/", pageHandler(games, o))
	}
	n.serve(listener.TCP(), n.mux, o.Log)
	return nil
}

// listen opens the players' ports. Links wait until the node has started.
func (n *Node) listen(o Options, key []byte, sockets *gateway.Sockets, started <-chan struct{}) (*links.Listener, error) {
	listener, err := links.Listen(links.Options{Addr: o.Listen, Secret: key, Log: o.Log, Accept: func(link transport.Link, _ net.Addr) {
		if <-started; n.actors == nil {
			_ = link.Close()
			return
		}
		if o.Intercept != nil {
			link = o.Intercept(link)
		}
		sockets.Serve(link, n.actors.Send)
	}})
	if err != nil {
		return nil, fmt.Errorf("listening on %s: %w", o.Listen, err)
	}
	n.closers = append(n.closers, listener.Close)

	addr := *listener.Addr().(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	n.url = "http://" + addr.String()
	return listener, nil
}

func (n *Node) health(w http.ResponseWriter, _ *http.Request) {
	if !n.actors.Ready() {
		http.Error(w, "draining, or out of touch with the database", http.StatusServiceUnavailable)
		return
	}
	_, _ = fmt.Fprintln(w, "ok")
}

func (n *Node) serve(listener net.Listener, handler http.Handler, log *slog.Logger) {
	web := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
		ReadHeaderTimeout: readHeaderTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
	}
	served := make(chan struct{})
	go func() {
		defer close(served)
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("HTTP has stopped", "error", err)
		}
	}()
	n.closers = append(n.closers, func() error {
		err := web.Close()
		<-served
		return err
	})
}

func pageHandler(games *catalog.Catalog, o Options) http.Handler {
	return page.Handler(page.Options{
		Log: o.Log, PullCable: o.PullCable,
		Current: func() *content.Game { return games.Current().Game },
		Game: func(hash string) (*content.Game, error) {
			edition, err := games.Edition(hash)
			if err != nil {
				return nil, err
			}
			return edition.Game, nil
		},
	})
}
