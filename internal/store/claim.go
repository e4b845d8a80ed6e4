package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/dispatch"
)

// MaxActorID is the length of a durable actor's kind and key together, in bytes.
const MaxActorID = 1024

// Claim answers for each of these distinct actors, in order. One that another
// live node holds gets only its Owner. Any other becomes this node's under a new
// epoch, which ends its last one; if its owner's lease had lapsed, that node is
// expelled. After an error some may be this node's: claim them again.
func (s *Store) Claim(ctx context.Context, node NodeID, ids []actor.ID) ([]dispatch.Claim, error) {
	claims := make([]dispatch.Claim, len(ids))
	if err := s.claim(ctx, node, ids, claims); err != nil {
		return nil, fmt.Errorf("claiming %d actors: %w", len(ids), err)
	}
	return claims, nil
}

func (s *Store) claim(ctx context.Context, node NodeID, ids []actor.ID, claims []dispatch.Claim) error {
	var wanted []actor.ID
	var answers []*dispatch.Claim
	seen := make(map[actor.ID]bool, len(ids))
	for i, id := range ids {
		if seen[id] {
			return fmt.Errorf("%s is named twice", id)
		}
		seen[id] = true
		if size := len(id.Kind) + len(id.Key); size > MaxActorID {
			claims[i].Err = fmt.Errorf("the actor's id is %w: %d bytes, and the limit is %d", ErrTooLarge, size, MaxActorID)
			continue
		}
		wanted, answers = append(wanted, id), append(answers, &claims[i])
	}
	if err := s.engine.claim(ctx, node, wanted, answers); err != nil {
		return err
	}

	// Nobody else can write these journals now, so reading need not hold up commits.
	var lanes [laneCount][]*dispatch.Claim
	for _, c := range answers {
		if t := c.Tenure; t.Journal != t.Epoch { // or else it is new, or another's
			lanes[laneOf(t.Journal)] = append(lanes[laneOf(t.Journal)], c)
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

// readLane reads some of a lane's journals in one statement, and so from one
// snapshot, since Compact may be moving their records from the tail to the chunks.
func (s *Store) readLane(ctx context.Context, lane int, claims []*dispatch.Claim) error {
	journals, numbers := make(map[int64]*entry, len(claims)), make([]int64, len(claims))
	for i, c := range claims {
		journals[c.Tenure.Journal], numbers[i] = &entry{}, c.Tenure.Journal
	}
	type row struct {
		journal, id int64 // the journal is 0 in the tail
		blob        []byte
	}
	rows, err := list(ctx, s, s.reader, func(r *row) []any { return []any{&r.journal, &r.id, &r.blob} },
		`SELECT journal, id, records FROM chunks WHERE journal `+s.inList+`
		UNION ALL SELECT 0, id, entries FROM tail WHERE lane = $2`, jsonList(numbers), lane)
	if err != nil {
		return err
	}
	// The database would move the blobs to sort them.
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(b.journal, a.journal), cmp.Compare(a.id, b.id)) })
	add := func(e entry) {
		if journal := journals[e.journal]; journal != nil {
			journal.merge(e)
		}
	}
	for _, r := range rows {
		if r.journal != 0 {
			add(entry{journal: r.journal, records: r.blob})
		} else if err = eachEntry(r.blob, add); err != nil {
			break
		}
	}
	for _, c := range claims {
		if c.Err = err; err == nil {
			c.Journal, c.Err = splitRecords(journals[c.Tenure.Journal].records)
		}
	}
	return nil
}

// Orphans lists up to limit pinned actors that have no live owner, sorted. It
// costs little when there are none, however many are pinned.
func (s *Store) Orphans(ctx context.Context, limit int) ([]actor.ID, error) {
	if limit < 0 {
		return nil, errors.New("listing orphans: the limit is negative")
	}
	// The recursion steps through the index from one owner to the next.
	ids, err := list(ctx, s, s.reader, func(id *actor.ID) []any { return []any{&id.Kind, &id.Key} }, `
		WITH RECURSIVE owners (id) AS (
			SELECT min(owner) FROM actors WHERE pinned
			UNION ALL
			SELECT (SELECT min(owner) FROM actors WHERE pinned AND owner > owners.id) FROM owners WHERE id IS NOT NULL
		), absent AS MATERIALIZED (
			SELECT id FROM owners WHERE id NOT IN (SELECT id FROM nodes WHERE lapses > `+s.now+`)
		)
		SELECT kind, key FROM absent CROSS JOIN actors WHERE pinned AND owner = absent.id LIMIT $1`, int64(limit))
	if err != nil {
		return nil, fmt.Errorf("listing orphans: %w", err)
	}
	slices.SortFunc(ids, func(a, b actor.ID) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Key, b.Key)) })
	return ids, nil
}
