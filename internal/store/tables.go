package store

import (
	"context"
	"crypto/rand"
	"fmt"
)

const secretSize = 32

// Secret returns the 32 random bytes of that name, which are made on first use.
func (s *Store) Secret(ctx context.Context, name string) ([]byte, error) {
	if err := checkText("a secret's name", name); err != nil {
		return nil, err
	}
	fresh := make([]byte, secretSize)
	rand.Read(fresh)
	// The update changes nothing, but returns the secret of whoever was first.
	secrets, err := list(ctx, s, s.writer, func(secret *[]byte) []any { return []any{secret} },
		`INSERT INTO secrets (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = secrets.value RETURNING value`,
		name, fresh)
	if err != nil {
		return nil, fmt.Errorf("reading secret %q: %w", name, err)
	}
	return secrets[0], nil
}

// NewPlayer adds a player and returns their number. Numbers count from 1 and are never reused.
func (s *Store) NewPlayer(ctx context.Context, name string) (uint64, error) {
	if err := checkText("the player's name", name); err != nil {
		return 0, err
	}
	id, err := s.engine.newPlayer(ctx, name)
	if err != nil {
		return 0, fmt.Errorf("adding a player: %w", err)
	}
	return id, nil
}
