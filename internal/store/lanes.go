package store

import (
	"cmp"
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

	// entryOverhead is about what an entry takes beyond its records.
	entryOverhead = 5
)

func laneOf(journal int64) int { return int(journal % laneCount) }

type tailSize struct{ rows, bytes int }

func (t tailSize) long() bool { return t.rows >= maxTailRows || t.bytes >= maxTailBytes }

// laneSizes guesses when a tail is long enough to be worth measuring. It takes
// every node to write as much as this one, so the busiest is never late.
type laneSizes struct {
	compacting sync.Mutex

	mu      sync.Mutex
	guesses [laneCount]tailSize
	others  int // live nodes besides this one
	next    int // lanes take turns, so that a damaged one cannot starve the rest
}

func (l *laneSizes) share(nodes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.others = max(nodes-1, 0)
}

// grow counts a row in each lane that has had bytes added.
func (l *laneSizes) grow(added *[laneCount]int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for lane, bytes := range added {
		if bytes > 0 {
			l.guesses[lane].rows += 1 + l.others
			l.guesses[lane].bytes += bytes * (1 + l.others)
		}
	}
}

func (l *laneSizes) set(lane int, size tailSize) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.guesses[lane] = size
}

func (l *laneSizes) nextLong() (lane int, found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for range laneCount {
		lane, l.next = l.next, (l.next+1)%laneCount
		if l.guesses[lane].long() {
			return lane, true
		}
	}
	return 0, false
}

func (s *Store) measure(ctx context.Context, lane int) (tailSize, error) {
	sizes, err := list(ctx, s, s.reader, func(t *tailSize) []any { return []any{&t.rows, &t.bytes} },
		`SELECT count(*), coalesce(sum(length(entries)), 0) FROM tail WHERE lane = $1`, lane)
	if err != nil {
		return tailSize{}, err
	}
	s.lanes.set(lane, sizes[0])
	return sizes[0], nil
}

// Compact moves one long tail into chunks, and costs nothing if none is long.
// Every node calls it between commits. No journal changes, whether it fails or not.
func (s *Store) Compact(ctx context.Context) error {
	lane, found := s.lanes.nextLong()
	if !found {
		return nil
	}
	size, err := s.measure(ctx, lane)
	// Nearly long will do, or each guess that fell just short would cost another measurement.
	if err == nil && (tailSize{size.rows * 8 / 7, size.bytes * 8 / 7}).long() {
		err = s.compact(ctx, lane)
	}
	if err != nil {
		return fmt.Errorf("compacting lane %d: %w", lane, err)
	}
	return nil
}

// compact holds no lock in the database while it merges. A journal's entries are
// committed in the order of their ids, so what it reads of each is a prefix.
func (s *Store) compact(ctx context.Context, lane int) error {
	s.lanes.compacting.Lock()
	defer s.lanes.compacting.Unlock()
	var rows []int64
	var merged []*entry
	err := s.engine.attempt(ctx, CallTimeout, func(ctx context.Context) (err error) {
		rows, merged, err = mergeTail(ctx, s.reader, lane)
		return err
	})
	if err == nil && len(rows) > 0 {
		err = s.engine.compact(ctx, lane, rows, merged)
	}
	if err == nil {
		s.lanes.set(lane, tailSize{})
	}
	return err
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// mergeTail returns the ids of a lane's rows, and one entry for each journal in them, both in order.
func mergeTail(ctx context.Context, db querier, lane int) (ids []int64, merged []*entry, err error) {
	rows, err := db.QueryContext(ctx, `SELECT id, entries FROM tail WHERE lane = $1 ORDER BY id`, lane)
	if err != nil {
		return nil, nil, err
	}
	journals := map[int64]*entry{}
	add := func(e entry) {
		journal := journals[e.journal]
		if journal == nil {
			journal = &entry{journal: e.journal}
			journals[e.journal] = journal
		}
		journal.merge(e)
	}
	var id int64
	var entries sql.RawBytes
	err = each(rows, func() error {
		ids = append(ids, id)
		return eachEntry(entries, add)
	}, &id, &entries)
	return ids, slices.SortedFunc(maps.Values(journals), func(a, b *entry) int { return cmp.Compare(a.journal, b.journal) }), err
}
