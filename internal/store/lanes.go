package store

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"sync"
)

const (
	// laneCount is part of the format. More lanes make a commit write more
	// rows; fewer make chunks smaller, for the same length of tail.
	laneCount = 16

	// A tail is compacted at either of these sizes, which bound what a claim
	// reads besides its own journal.
	maxTailBytes = 2 << 20
	maxTailRows  = 2048
)

func laneOf(journal int64) int { return int(journal % laneCount) }

// laneSizes says when to compact. Nothing is lost if it is a little out.
type laneSizes struct {
	mu          sync.Mutex
	rows, bytes [laneCount]int
	next        int // lanes take turns, so that a damaged one cannot starve the rest
}

func (l *laneSizes) grow(lane, rows, bytes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rows[lane] += rows
	l.bytes[lane] += bytes
}

func (l *laneSizes) nextFull() (lane, rows, bytes int, found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for range laneCount {
		lane, l.next = l.next, (l.next+1)%laneCount
		if l.rows[lane] >= maxTailRows || l.bytes[lane] >= maxTailBytes {
			return lane, l.rows[lane], l.bytes[lane], true
		}
	}
	return 0, 0, 0, false
}

func (s *Store) measureLanes(ctx context.Context) error {
	sizes, err := s.reader.QueryContext(ctx, `SELECT lane, count(*), sum(length(entries)) FROM tail GROUP BY lane`)
	if err != nil {
		return err
	}
	var lane, rows, bytes int
	return each(sizes, func() error {
		if lane < 0 || lane >= laneCount {
			return fmt.Errorf("%w: there is no lane %d", errDamaged, lane)
		}
		s.lanes.grow(lane, rows, bytes)
		return nil
	}, &lane, &rows, &bytes)
}

// Compact moves one long tail into chunks, and costs nothing if none is long.
// Call it between commits. No journal changes, whether it fails or not.
func (s *Store) Compact(ctx context.Context) error {
	lane, rows, bytes, found := s.lanes.nextFull()
	if !found {
		return nil
	}
	if err := s.transact(ctx, func(tx transaction) error { return compact(tx, lane) }); err != nil {
		return fmt.Errorf("compacting lane %d: %w", lane, err)
	}
	s.lanes.grow(lane, -rows, -bytes)
	return nil
}

func compact(tx transaction, lane int) error {
	merged := map[int64]*entry{}
	err := readTail(tx.Tx, lane, func(e entry) {
		journal := merged[e.journal]
		if journal == nil {
			journal = &entry{}
			merged[e.journal] = journal
		}
		journal.merge(e)
	})
	if err != nil {
		return err
	}
	truncate, insert := tx.hot(deleteChunks), tx.hot(insertChunk)
	for _, journal := range slices.Sorted(maps.Keys(merged)) {
		e := merged[journal]
		if e.truncate {
			if _, err := truncate.Exec(journal); err != nil {
				return err
			}
		}
		if len(e.records) > 0 {
			if _, err := insert.Exec(journal, e.records); err != nil {
				return err
			}
		}
	}
	_, err = tx.Exec(`DELETE FROM tail WHERE lane = ?`, lane)
	return err
}

// readTail visits a lane's entries, oldest first. Their records are valid only during the visit.
func readTail(tx *sql.Tx, lane int, visit func(entry)) error {
	rows, err := tx.Query(`SELECT entries FROM tail WHERE lane = ? ORDER BY id`, lane)
	if err != nil {
		return err
	}
	var entries sql.RawBytes
	return each(rows, func() error { return eachEntry(entries, visit) }, &entries)
}
