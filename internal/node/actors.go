package node

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"slices"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/backend"
	"github.com/orrery/orrery/internal/cluster"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/mesh"
	"github.com/orrery/orrery/internal/service/overview"
	"github.com/orrery/orrery/internal/store"
)

// Actors is the node's runtime.
func (n *Node) Actors() *cluster.Node { return n.actors }

func (n *Node) startActors(ctx context.Context, o Options, db *store.Store, kinds []actor.Kind) (err error) {
	options := cluster.Options{
		Store: watchedStore{db, n}, Log: o.Log, URL: n.publicURL, Kinds: slices.Concat(kinds, n.services.kinds, o.Kinds), Messages: backend.Messages(),
		Ports: map[string]cluster.Port{mail.SocketKind: n.sockets.Port, mail.LogKind: n.logPort, pulseKind: n.pulse.port},
		Name:  n.sockets.Name(), Named: []string{mail.SessionKind, mail.SocketKind, overview.GaugeKind}, Farewells: map[string]any{mail.ActivityKind: mail.Draining{}},
	}
	if i := slices.IndexFunc(options.Kinds, func(k actor.Kind) bool { return k.Name == mail.ActivityKind }); o.Activity != nil {
		plain := options.Kinds[i].New
		options.Kinds[i].New = func(key string) actor.Actor { return o.Activity(plain(key)) }
	}
	maps.Copy(options.Ports, n.services.ports)
	if o.Database != "" {
		if options.Mesh, err = meshOptions(ctx, o, db); err != nil {
			return err
		}
	}
	if n.actors, err = cluster.Start(ctx, options); err != nil {
		return err
	}
	n.closers = append(n.closers, n.actors.Close)
	return nil
}

func (o Options) checkCluster() error {
	routed := o.ClusterListen != "" || o.ClusterAdvertise != ""
	switch {
	case o.Database != "" && !store.IsURL(o.Database):
		return errors.New("the database's URL must begin with postgres://")
	case o.Database == "" && (o.NATS != "" || routed):
		return errors.New("NATS and cluster addresses need a PostgreSQL database, since SQLite serves one node")
	case o.NATS != "" && routed:
		return errors.New("a node that uses an existing NATS cluster has no cluster address of its own")
	}
	return nil
}

// meshOptions has other nodes reach this one where players do, unless told
// otherwise. So a node that listens on loopback opens nothing beyond it.
func meshOptions(ctx context.Context, o Options, db *store.Store) (*mesh.Options, error) {
	secret, err := db.Secret(ctx, "cluster")
	if err != nil {
		return nil, err
	}
	host, _, err := net.SplitHostPort(o.Listen)
	listen := cmp.Or(o.ClusterListen, net.JoinHostPort(host, "0"))
	return &mesh.Options{Secret: secret, URL: o.NATS, Listen: listen, Advertise: o.ClusterAdvertise}, err
}

func (n *Node) logPort(from, _ actor.ID, message any) {
	switch m := message.(type) {
	case mail.Log:
		n.logScript(m)
	case mail.Refusal:
		n.logRefusal(from, m)
	}
}

func (n *Node) logRefusal(activity actor.ID, m mail.Refusal) {
	if m.Early {
		n.metrics.EarlyReports.Inc()
		n.log.Info("a host's report waits", "activity", activity.Key, "bubble", m.Bubble, "reign", m.Reign, "reason", m.Reason)
	} else {
		n.metrics.ImpossibleReports.Inc()
		n.log.Warn("a host's report was refused", "activity", activity.Key, "bubble", m.Bubble, "reign", m.Reign, "reason", m.Reason)
	}
}

func (n *Node) logScript(m mail.Log) {
	if m.Fault {
		n.metrics.ScriptFaults.Inc()
		n.log.Error("a script faulted", "activity", m.Activity, "error", m.Line)
	} else {
		n.log.Info("a script printed", "activity", m.Activity, "line", m.Line)
	}
}
