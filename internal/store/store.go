// Package store keeps what must outlive a node, in SQLite: actors' journals and
// pins, game content, secrets and players.
//
// A row for every record would dirty a page for every record, so journals are
// stored in two steps. Each belongs to one of a few lanes, and a commit adds one
// row to the tail of each lane, holding all its writes there. When a tail is
// long, Compact sorts it into one chunk for each journal. A journal is its
// chunks, and then its entries in the tail.
//
// The package imports actor and dispatch, for the types of what it stores.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver
)

// The files in a data folder, beside SQLite's own -wal and -shm.
const (
	databaseFile = "orrery.db"
	lockFile     = "orrery.lock"
)

// maxReaders is how many queries may run at once, beside the one writer.
const maxReaders = 4

// Errors that a store returns, wrapped.
var (
	ErrLocked   = errors.New("another process is using it")
	ErrTooNew   = errors.New("it was written by a newer Orrery")
	ErrNotFound = errors.New("not found")
	ErrTooLarge = errors.New("too large")
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open data folder. It is safe for concurrent use. Whatever it has
// written is on the disk when the call returns.
type Store struct {
	lock           *flock.Flock
	writer, reader *sql.DB
	statements     map[string]*sql.Stmt // the writer's hot ones, by their text
	lanes          laneSizes
}

// Open opens a data folder, creating it or bringing its format up to date if need be.
func Open(ctx context.Context, dir string) (*Store, error) {
	s := &Store{}
	if err := s.open(ctx, dir); err != nil {
		return nil, errors.Join(fmt.Errorf("data folder %s: %w", dir, err), s.Close())
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// The system drops this lock however the process ends, so it is never stale.
	s.lock = flock.New(filepath.Join(dir, lockFile))
	if locked, err := s.lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return ErrLocked
	}
	if err := s.connect(filepath.Join(dir, databaseFile)); err != nil {
		return err
	}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	s.statements = map[string]*sql.Stmt{}
	for _, query := range hotQueries {
		statement, err := s.writer.PrepareContext(ctx, query)
		if err != nil {
			return err
		}
		s.statements[query] = statement
	}
	return s.measureLanes(ctx)
}

func (s *Store) connect(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	// It holds secrets, and SQLite would create it readable by all.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	// A URI, so that a ? or a # in the path is part of the name.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	source := uri.String() + "?_pragma=busy_timeout(5000)"
	s.writer, err = sql.Open("sqlite", source+"&_txlock=immediate"+
		"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"+
		"&_pragma=fullfsync(1)"+ // macOS's plain fsync stops at the drive's cache
		"&_pragma=cache_size(-16384)&_pragma=wal_autocheckpoint(4096)&_pragma=journal_size_limit(67108864)")
	if err != nil {
		return err
	}
	s.writer.SetMaxOpenConns(1)
	if s.reader, err = sql.Open("sqlite", source+"&_pragma=query_only(1)"); err != nil {
		return err
	}
	s.reader.SetMaxOpenConns(maxReaders)
	s.reader.SetMaxIdleConns(maxReaders)
	return nil
}

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.writer, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	found, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if found > known {
		return fmt.Errorf("%w: its format is version %d, and this one reads up to %d", ErrTooNew, found, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database and frees the folder for another process.
func (s *Store) Close() error {
	var err error
	for _, db := range []*sql.DB{s.reader, s.writer} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Unlock())
	}
	return err
}

// transaction is a write in progress. Its statements are not cancelled one by
// one, which would cost a goroutine each: ending the context rolls it back.
type transaction struct {
	*sql.Tx
	statements map[string]*sql.Stmt
}

func (t transaction) hot(query string) *sql.Stmt { return t.Stmt(t.statements[query]) }

func (s *Store) transact(ctx context.Context, change func(transaction) error) error {
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It fails only after a commit, or an error already reported.
	if err := change(transaction{tx, s.statements}); err != nil {
		return err
	}
	return tx.Commit()
}

// each calls visit after scanning each of a query's rows into columns.
func each(rows *sql.Rows, visit func() error, columns ...any) error {
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}
