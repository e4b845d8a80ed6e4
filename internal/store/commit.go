package store

import (
	"context"
	"fmt"
	"strconv"

	"github.com/orrery/orrery/internal/dispatch"
)

// Commit stores the writes in one transaction, and marks as refused those
// whose epoch has ended. After an error none is stored, and it may be called again.
func (s *Store) Commit(ctx context.Context, writes []*dispatch.Write) error {
	var tails [laneCount][]byte
	err := s.transact(ctx, func(tx transaction) error {
		if err := fence(tx, writes); err != nil {
			return err
		}
		for _, w := range writes {
			if w.Refused {
				continue
			}
			if err := updateActor(tx, w); err != nil {
				return err
			}
			if w.Truncate || len(w.Records) > 0 {
				tail := &tails[laneOf(w.Journal)]
				*tail = appendEntry(*tail, w.Journal, w.Truncate, w.Records)
			}
		}
		return extendTails(tx, &tails)
	})
	if err != nil {
		return fmt.Errorf("committing %d journals: %w", len(writes), err)
	}
	for lane, entries := range tails {
		if len(entries) > 0 {
			s.lanes.grow(lane, 1, len(entries))
		}
	}
	return nil
}

// fence checks all the epochs in one statement, which returns nothing in the usual case.
func fence(tx transaction, writes []*dispatch.Write) error {
	epochs := append(make([]byte, 0, 8*len(writes)), '[')
	for i, w := range writes {
		if i > 0 {
			epochs = append(epochs, ',')
		}
		epochs = strconv.AppendInt(epochs, w.Epoch, 10)
		w.Refused = false
	}
	rows, err := tx.hot(endedEpochs).Query(string(append(epochs, ']')))
	if err != nil {
		return err
	}
	var place int
	return each(rows, func() error {
		writes[place].Refused = true
		return nil
	}, &place)
}

func updateActor(tx transaction, w *dispatch.Write) (err error) {
	switch {
	case w.Remove:
		if _, err = tx.hot(deleteActor).Exec(w.Epoch); err == nil {
			_, err = tx.hot(deleteChunks).Exec(w.Journal)
		}
	case w.Repin:
		_, err = tx.hot(pinActor).Exec(w.Pinned, w.Epoch)
	}
	return err
}

func extendTails(tx transaction, tails *[laneCount][]byte) error {
	insert := tx.hot(insertTail)
	for lane, entries := range tails {
		if len(entries) == 0 {
			continue
		}
		if _, err := insert.Exec(lane, entries); err != nil {
			return err
		}
	}
	return nil
}
