package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/orrery/orrery/internal/dispatch"
)

// NodeID numbers one run of one process. None is given out twice.
type NodeID = dispatch.NodeID

// Member is a node, as the others see it.
type Member struct {
	ID    NodeID // set by the store
	Name  string
	Route string // where other nodes reach it
	URL   string // where players do
	Status
}

// Status is what a node says of itself with each renewal.
type Status struct {
	Load     int
	Draining bool
	Full     bool
}

// Join makes a new node, live for the length of its lease. A data folder serves
// one process, so there it expels every earlier node.
func (s *Store) Join(ctx context.Context, m Member, lease time.Duration) (NodeID, error) {
	var id NodeID
	err := errors.Join(checkLease(lease), checkText("the name", m.Name), checkText("the route", m.Route), checkText("the URL", m.URL))
	if err == nil {
		id, err = s.engine.join(ctx, m, lease)
	}
	if err != nil {
		return 0, fmt.Errorf("joining the cluster: %w", err)
	}
	return id, nil
}

// Renew starts a node's lease again and returns the live members, itself among
// them, oldest first. A lease that has lapsed may be renewed, unless the node
// was expelled meanwhile: see ErrExpelled.
func (s *Store) Renew(ctx context.Context, id NodeID, lease time.Duration, status Status) ([]Member, error) {
	members, err := s.renew(ctx, id, lease, status)
	if err != nil {
		return nil, fmt.Errorf("renewing the lease of node %d: %w", id, err)
	}
	s.lanes.share(len(members))
	return members, nil
}

func (s *Store) renew(ctx context.Context, id NodeID, lease time.Duration, status Status) ([]Member, error) {
	if err := checkLease(lease); err != nil {
		return nil, err
	}
	renewed, err := s.exec(ctx, s.leases,
		`UPDATE nodes SET lapses = `+s.now+` + $2, load = $3, draining = $4, is_full = $5 WHERE id = $1`,
		id, milliseconds(lease), status.Load, status.Draining, status.Full)
	if err != nil {
		return nil, err
	}
	if renewed == 0 {
		return nil, ErrExpelled
	}
	columns := func(m *Member) []any { return []any{&m.ID, &m.Name, &m.Route, &m.URL, &m.Load, &m.Draining, &m.Full} }
	return list(ctx, s, s.leases, columns,
		`SELECT id, name, route, url, load, draining, is_full FROM nodes WHERE lapses > `+s.now+` OR id = $1 ORDER BY id`, id)
}

// Leave gives up a node's membership and all its actors. It may be repeated.
func (s *Store) Leave(ctx context.Context, id NodeID) error {
	if _, err := s.exec(ctx, s.leases, `DELETE FROM nodes WHERE id = $1`, id); err != nil {
		return fmt.Errorf("removing node %d: %w", id, err)
	}
	return nil
}

func checkLease(lease time.Duration) error {
	if lease <= 0 {
		return fmt.Errorf("a lease must be positive, and this is %v", lease)
	}
	return nil
}
