package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/dispatch"
)

// The functions called here are in migrations/postgres, with the reasons for their locks.

func (p *postgres) join(ctx context.Context, m Member, lease time.Duration) (id NodeID, err error) {
	err = p.call(ctx, p.leases, &id, `INSERT INTO nodes (id, name, route, url, load, draining, is_full, lapses)
		VALUES (nextval('node_counter'), $1, $2, $3, $4, $5, $6, now_ms() + $7) RETURNING id`,
		m.Name, m.Route, m.URL, m.Load, m.Draining, m.Full, milliseconds(lease))
	return id, err
}

func (p *postgres) newPlayer(ctx context.Context, name string) (id uint64, err error) {
	err = p.call(ctx, p.writer, &id, `INSERT INTO players (id, name) VALUES (nextval('player_counter'), $1) RETURNING id`, name)
	return id, err
}

func (p *postgres) claim(ctx context.Context, node NodeID, ids []actor.ID, claims []*dispatch.Claim) error {
	kinds, keys := make([][]byte, len(ids)), make([][]byte, len(ids))
	for i, id := range ids {
		kinds[i], keys[i] = []byte(id.Kind), []byte(id.Key)
	}
	return p.attempt(ctx, CallTimeout, func(ctx context.Context) error {
		rows, err := p.writer.QueryContext(ctx, `SELECT * FROM claim_actors($1, $2, $3)`, node, kinds, keys)
		if err != nil {
			return err
		}
		var place int
		var c dispatch.Claim
		return each(rows, func() error {
			if c.Owner == node {
				*claims[place-1] = dispatch.Claim{Tenure: c.Tenure, Pinned: c.Pinned}
			} else {
				*claims[place-1] = dispatch.Claim{Owner: c.Owner}
			}
			return nil
		}, &place, &c.Owner, &c.Tenure.Epoch, &c.Tenure.Journal, &c.Pinned)
	})
}

func (p *postgres) commit(ctx context.Context, node NodeID, serial int64, writes []*dispatch.Write) (refused []int, err error) {
	epochs, lanes, entries := make([]int64, len(writes)), make([]int32, len(writes)), make([][]byte, len(writes))
	var changed, lifetimes []int64
	var repins, pins, releases, removals []bool
	var buffer []byte
	for i, w := range writes {
		epochs[i], lanes[i] = w.Epoch, int32(laneOf(w.Journal))
		if start := len(buffer); hasEntry(w) {
			buffer = appendEntry(buffer, w.Journal, w.Truncate, w.Records)
			entries[i] = buffer[start:]
		}
		if changesActor(w) {
			changed, lifetimes = append(changed, w.Epoch), append(lifetimes, milliseconds(w.Expire))
			repins, pins = append(repins, w.Repin), append(pins, w.Pinned)
			releases, removals = append(releases, w.Release), append(removals, w.Remove)
		}
	}
	var places []byte
	err = p.call(ctx, p.writer, &places, `SELECT to_json(commit_writes($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11))`,
		node, serial, epochs, lanes, entries, changed, repins, pins, lifetimes, releases, removals)
	if err == nil {
		err = json.Unmarshal(places, &refused)
	}
	return refused, err
}

func (p *postgres) compact(ctx context.Context, lane int, rows []int64, merged []*entry) error {
	var truncated, journals []int64
	var runs [][]byte
	for _, e := range merged {
		if e.truncate {
			truncated = append(truncated, e.journal)
		}
		if len(e.records) > 0 {
			journals, runs = append(journals, e.journal), append(runs, e.records)
		}
	}
	return p.call(ctx, p.writer, new(any), `SELECT compact_lane($1, $2, $3, $4, $5)`, lane, rows, truncated, journals, runs)
}

func (p *postgres) sweep(ctx context.Context, expired []dispatch.Tenure) (swept int, err error) {
	epochs, lanes, tombstones := make([]int64, len(expired)), make([]int32, len(expired)), make([][]byte, len(expired))
	for i, t := range expired {
		epochs[i], lanes[i], tombstones[i] = t.Epoch, int32(laneOf(t.Journal)), appendTombstone(nil, t.Journal)
	}
	err = p.call(ctx, p.writer, &swept, `SELECT sweep_actors($1, $2, $3, $4)`, epochs, lanes, tombstones, ForgetNodesAfter.Milliseconds())
	return swept, err
}
