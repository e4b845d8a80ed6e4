// Package archive keeps every report that has been applied, in that order, so that
// all statistics can be made again. Reports enter a log in the transaction that
// applies them, and leave it in segments for blob storage, so an outage there
// holds nothing up. It imports blob, report and store.
package archive

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/orrery/orrery/internal/blob"
	"github.com/orrery/orrery/internal/service/stats/report"
	"github.com/orrery/orrery/internal/store"
)

// A segment ends once it has so many bytes, or its first report is so old.
const (
	SegmentBytes = 1 << 20
	SegmentAge   = time.Minute
)

// MaxSegment is the most that a segment unpacks to. One passes SegmentBytes only by its last batch.
const MaxSegment = 4 << 20

// Archive is safe for concurrent use, and from any number of nodes.
type Archive struct {
	DB    *store.Store
	Blobs blob.Store
}

// segment is the reports numbered from start up to beyond.
type segment struct{ start, beyond int64 }

func (s *segment) columns() []any { return []any{&s.start, &s.beyond} }

func (s segment) name() string { return fmt.Sprintf("stats/%016d.jsonl.gz", s.start) }

// Size returns how many reports there are, which is the number of the next.
func Size(ctx context.Context, db store.SQL) (int64, error) {
	return store.Row(ctx, db, store.Column[int64], `SELECT coalesce(
		(SELECT beyond FROM stat_log ORDER BY start DESC LIMIT 1), (SELECT beyond FROM stat_segments ORDER BY start DESC LIMIT 1), 0)`)
}

// Append adds entries to an archive of that size.
func Append(ctx context.Context, tx *store.Tx, now time.Time, size int64, entries [][]byte) error {
	if len(entries) == 0 {
		return nil
	}
	data := bytes.Join(entries, nil)
	_, err := tx.Exec(ctx, `INSERT INTO stat_log (start, beyond, written, bytes, data) VALUES ($1, $2, $3, $4, $5)`,
		size, size+int64(len(entries)), now.UnixMilli(), len(data), data)
	return err
}

// Ship moves what is ready from the log to blob storage.
func (a Archive) Ship(ctx context.Context, now time.Time) error {
	for {
		s, err := a.seal(ctx, now)
		if err != nil || s.beyond == 0 {
			return err
		}
		if err := a.put(ctx, s); err != nil {
			return err
		}
	}
}

// seal returns the segment that the log begins with, if it is ready. The first node
// to commit its bounds decides them, so that all who store it write the same blob.
func (a Archive) seal(ctx context.Context, now time.Time) (segment, error) {
	type row struct{ start, beyond, written, bytes int64 }
	const mostRows = 1024
	rows, err := store.Rows(ctx, a.DB, func(r *row) []any { return []any{&r.start, &r.beyond, &r.written, &r.bytes} },
		`SELECT start, beyond, written, bytes FROM stat_log ORDER BY start LIMIT $1`, mostRows)
	if err != nil || len(rows) == 0 {
		return segment{}, err
	}
	s, size := segment{start: rows[0].start}, int64(0)
	for i := 0; i < len(rows) && size < SegmentBytes; i++ {
		s.beyond, size = rows[i].beyond, size+rows[i].bytes
	}
	if size < SegmentBytes && now.Sub(time.UnixMilli(rows[0].written)) < SegmentAge {
		return segment{}, nil
	}
	if _, err := a.DB.Exec(ctx, `INSERT INTO stat_segments (start, beyond) VALUES ($1, $2) ON CONFLICT (start) DO NOTHING`, s.start, s.beyond); err != nil {
		return segment{}, err
	}
	return store.Row(ctx, a.DB, (*segment).columns, `SELECT start, beyond FROM stat_segments WHERE start = $1`, s.start)
}

func (a Archive) put(ctx context.Context, s segment) error {
	rows, err := store.Rows(ctx, a.DB, store.Column[[]byte], `SELECT data FROM stat_log WHERE start >= $1 AND start < $2 ORDER BY start`, s.start, s.beyond)
	if err != nil || len(rows) == 0 { // another node has stored it
		return err
	}
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is sound
	_, err = w.Write(bytes.Join(rows, nil))
	if err := errors.Join(err, w.Close()); err != nil {
		return err
	}
	if err := a.Blobs.Put(ctx, s.name(), packed.Bytes()); err != nil {
		return err
	}
	_, err = a.DB.Exec(ctx, `DELETE FROM stat_log WHERE start >= $1 AND start < $2`, s.start, s.beyond)
	return err
}

// Read returns some entries, beginning with the one of a number, or none at the archive's end.
func (a Archive) Read(ctx context.Context, from int64) ([][]byte, error) {
	// The log comes first, since whatever leaves it meanwhile is then in a blob.
	var data []byte
	s, err := store.Row(ctx, a.DB, func(s *segment) []any { return append(s.columns(), &data) },
		`SELECT start, beyond, data FROM stat_log WHERE start <= $1 ORDER BY start DESC LIMIT 1`, from)
	if errors.Is(err, store.ErrNotFound) {
		s, err = store.Row(ctx, a.DB, (*segment).columns, `SELECT start, beyond FROM stat_segments WHERE start <= $1 ORDER BY start DESC LIMIT 1`, from)
		if err == nil && from < s.beyond {
			data, err = a.get(ctx, s)
		}
	}
	if errors.Is(err, store.ErrNotFound) || err == nil && from >= s.beyond {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if held := int64(bytes.Count(data, []byte("\n"))); held != s.beyond-s.start {
		return nil, fmt.Errorf("blob %s holds %d reports, not %d", s.name(), held, s.beyond-s.start)
	}
	return report.Split(data)[from-s.start : s.beyond-s.start], nil
}

func (a Archive) get(ctx context.Context, s segment) (data []byte, err error) {
	packed, err := a.Blobs.Get(ctx, s.name())
	if err != nil {
		return nil, err
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(r, MaxSegment+1))
	}
	if len(data) > MaxSegment {
		err = fmt.Errorf("it unpacks to more than the limit of %d MiB", MaxSegment>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("blob %s is damaged: %w", s.name(), err)
	}
	return data, nil
}
