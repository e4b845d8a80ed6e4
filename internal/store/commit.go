package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/orrery/orrery/internal/dispatch"
)

const (
	// MaxSweep is how many journals one Sweep deletes.
	MaxSweep = 256

	// ForgetNodesAfter is how long a lease has lapsed when Sweep expels its node.
	ForgetNodesAfter = 24 * time.Hour
)

var errSuperseded = errors.New("the node has made a later commit")

// Commit stores a node's writes, at most one for each tenure, in one
// transaction, and marks as refused those whose tenure has ended.
//
// A node makes one commit at a time, each with a greater serial than the last,
// from 1. After an error it is stored whole or not at all: repeat it with the
// same serial and writes, and it is stored once. After ErrExpelled all the
// writes are marked as refused, though an earlier try may have stored them.
func (s *Store) Commit(ctx context.Context, node NodeID, serial int64, writes []*dispatch.Write) error {
	if serial < 1 {
		return fmt.Errorf("committing %d journals: serials count from 1, and this is %d", len(writes), serial)
	}
	refused, err := s.engine.commit(ctx, node, serial, writes)
	expelled := errors.Is(err, ErrExpelled)
	for _, w := range writes {
		w.Refused = expelled
	}
	if err == nil {
		err = markRefused(writes, refused)
	}
	if err != nil {
		return fmt.Errorf("committing %d journals: %w", len(writes), err)
	}
	var added [laneCount]int
	for _, w := range writes {
		if !w.Refused && hasEntry(w) {
			added[laneOf(w.Journal)] += entryOverhead
			for _, record := range w.Records {
				added[laneOf(w.Journal)] += 1 + len(record)
			}
		}
	}
	s.lanes.grow(&added)
	return nil
}

func markRefused(writes []*dispatch.Write, places []int) error {
	for _, place := range places {
		if place >= len(writes) {
			return errors.New("its serial was used for other writes")
		}
		writes[place].Refused = true
	}
	return nil
}

func hasEntry(w *dispatch.Write) bool { return w.Truncate || len(w.Records) > 0 }

func changesActor(w *dispatch.Write) bool { return w.Repin || w.Remove || w.Release || w.Expire > 0 }

// Sweep deletes up to MaxSweep actors whose journals have expired and which no
// node holds, and returns how many. Any node may call it at any time.
func (s *Store) Sweep(ctx context.Context) (int, error) {
	swept := 0
	expired, err := list(ctx, s, s.reader, func(t *dispatch.Tenure) []any { return []any{&t.Epoch, &t.Journal} },
		`SELECT epoch, journal FROM actors
		WHERE expires > 0 AND expires <= `+s.now+` AND owner NOT IN (SELECT id FROM nodes) ORDER BY expires LIMIT $1`, MaxSweep)
	if err == nil {
		swept, err = s.engine.sweep(ctx, expired)
	}
	if err != nil {
		return 0, fmt.Errorf("deleting expired journals: %w", err)
	}
	var added [laneCount]int
	for _, t := range expired {
		added[laneOf(t.Journal)] += entryOverhead
	}
	s.lanes.grow(&added)
	return swept, nil
}

// appendTombstone adds the entry that cancels whatever a swept journal still has in the tail.
func appendTombstone(entries []byte, journal int64) []byte {
	return appendEntry(entries, journal, true, nil)
}
