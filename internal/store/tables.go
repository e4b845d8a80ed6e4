package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
)

// Limits, in bytes.
const (
	MaxContent    = 256 << 20
	MaxPlayerName = 256
)

const secretSize = 32

// PutContent keeps a version of a game under its hash. A hash already kept is left as it is.
func (s *Store) PutContent(ctx context.Context, hash string, archive []byte) error {
	if len(archive) > MaxContent {
		return fmt.Errorf("content %s is %w: %d bytes, and the limit is %d", hash, ErrTooLarge, len(archive), MaxContent)
	}
	const put = `INSERT INTO content (hash, archive) VALUES (?, coalesce(?, x'')) ON CONFLICT DO NOTHING`
	if _, err := s.writer.ExecContext(ctx, put, hash, archive); err != nil {
		return fmt.Errorf("storing content %s: %w", hash, err)
	}
	return nil
}

// Content returns what PutContent kept, or ErrNotFound.
func (s *Store) Content(ctx context.Context, hash string) ([]byte, error) {
	var archive []byte
	err := s.reader.QueryRowContext(ctx, `SELECT archive FROM content WHERE hash = ?`, hash).Scan(&archive)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	if err != nil {
		return nil, fmt.Errorf("reading content %s: %w", hash, err)
	}
	return archive, nil
}

// Secret returns the 32 random bytes of that name, which are made on first use.
func (s *Store) Secret(ctx context.Context, name string) ([]byte, error) {
	secret := make([]byte, secretSize)
	rand.Read(secret)
	err := s.transact(ctx, func(tx transaction) error {
		if _, err := tx.Exec(`INSERT INTO secrets (name, value) VALUES (?, ?) ON CONFLICT DO NOTHING`, name, secret); err != nil {
			return err
		}
		return tx.QueryRow(`SELECT value FROM secrets WHERE name = ?`, name).Scan(&secret)
	})
	if err != nil {
		return nil, fmt.Errorf("reading secret %q: %w", name, err)
	}
	return secret, nil
}

// NewPlayer adds a player and returns their number. Numbers count from 1 and are never reused.
func (s *Store) NewPlayer(ctx context.Context, name string) (uint64, error) {
	if len(name) > MaxPlayerName {
		return 0, fmt.Errorf("the player's name is %w: %d bytes, and the limit is %d", ErrTooLarge, len(name), MaxPlayerName)
	}
	var id uint64
	err := s.transact(ctx, func(tx transaction) error {
		return tx.QueryRow(`INSERT INTO players (name) VALUES (?) RETURNING id`, name).Scan(&id)
	})
	if err != nil {
		return 0, fmt.Errorf("adding a player: %w", err)
	}
	return id, nil
}
