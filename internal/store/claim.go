package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/dispatch"
)

// Claim gives each of these distinct actors a new epoch, which ends its last
// one, and returns their journals in the same order.
func (s *Store) Claim(ctx context.Context, ids []actor.ID) ([]dispatch.Claim, error) {
	claims := make([]dispatch.Claim, len(ids))
	err := s.transact(ctx, func(tx transaction) error {
		var epoch int64
		const reserve = `UPDATE counters SET value = value + ?1 WHERE name = 'epoch' RETURNING value - ?1`
		if err := tx.QueryRow(reserve, len(ids)).Scan(&epoch); err != nil {
			return err
		}
		claim := tx.hot(claimActor)
		for i, id := range ids {
			epoch++
			c := &claims[i]
			c.Tenure.Epoch = epoch
			if err := claim.QueryRow(epoch, id.Kind, id.Key).Scan(&c.Tenure.Journal, &c.Pinned); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		// Nobody else can write these journals now, so reading need not hold up commits.
		err = s.readJournals(ctx, claims)
	}
	if err != nil {
		return nil, fmt.Errorf("claiming %d actors: %w", len(ids), err)
	}
	return claims, nil
}

// Pinned lists the pinned actors, sorted.
func (s *Store) Pinned(ctx context.Context) ([]actor.ID, error) {
	var ids []actor.ID
	rows, err := s.reader.QueryContext(ctx, `SELECT kind, key FROM actors WHERE pinned = 1 ORDER BY kind, key`)
	if err == nil {
		var id actor.ID
		err = each(rows, func() error {
			ids = append(ids, id)
			return nil
		}, &id.Kind, &id.Key)
	}
	if err != nil {
		return nil, fmt.Errorf("listing pinned actors: %w", err)
	}
	return ids, nil
}

func (s *Store) readJournals(ctx context.Context, claims []dispatch.Claim) error {
	var lanes [laneCount][]*dispatch.Claim
	for i := range claims {
		if t := claims[i].Tenure; t.Journal != t.Epoch { // or else it is new
			lanes[laneOf(t.Journal)] = append(lanes[laneOf(t.Journal)], &claims[i])
		}
	}
	for lane, claims := range lanes {
		if len(claims) == 0 {
			continue
		}
		if err := s.readLane(ctx, lane, claims); err != nil {
			return err
		}
	}
	return nil
}

// readLane reads some of a lane's journals from one snapshot, since Compact may
// be moving their records from the tail to the chunks.
func (s *Store) readLane(ctx context.Context, lane int, claims []*dispatch.Claim) error {
	tx, err := s.reader.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // Nothing was written.

	journals := make(map[int64]*entry, len(claims))
	for _, c := range claims {
		if journals[c.Tenure.Journal], err = readChunks(tx, c.Tenure.Journal); err != nil {
			return err
		}
	}
	err = readTail(tx, lane, func(e entry) {
		if journal := journals[e.journal]; journal != nil {
			journal.merge(e)
		}
	})
	if err != nil && !errors.Is(err, errDamaged) {
		return err
	}
	for _, c := range claims {
		if c.Err = err; err == nil {
			c.Journal, c.Err = splitRecords(journals[c.Tenure.Journal].records)
		}
	}
	return nil
}

func readChunks(tx *sql.Tx, journal int64) (*entry, error) {
	rows, err := tx.Query(`SELECT records FROM chunks WHERE journal = ? ORDER BY id`, journal)
	if err != nil {
		return nil, err
	}
	all := &entry{journal: journal}
	var records sql.RawBytes
	return all, each(rows, func() error {
		all.records = append(all.records, records...)
		return nil
	}, &records)
}
