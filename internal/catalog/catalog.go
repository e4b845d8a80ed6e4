// Package catalog holds the editions of a game that a node can run: the current
// one, and any that an unfinished activity began on.
//
// An edition never changes and is named by its hash, so looking one up is a
// pure function as far as an actor can tell.
package catalog

import (
	"fmt"
	"sync"

	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/schema"
)

// Catalog is safe for concurrent use.
type Catalog struct {
	builtIn *schema.Schema
	archive func(hash string) ([]byte, error)
	current *Edition

	mu       sync.Mutex
	editions map[string]*Edition
}

// New returns a catalog whose current edition is game. builtIn is the schema of
// the program's own simulation, and archive fetches the files of another edition.
func New(game *content.Game, builtIn *schema.Schema, archive func(hash string) ([]byte, error)) (*Catalog, error) {
	current, err := Compile(game, builtIn)
	if err != nil {
		return nil, err
	}
	return &Catalog{builtIn: builtIn, archive: archive, current: current, editions: map[string]*Edition{game.Hash: current}}, nil
}

// Current returns the edition on which new activities begin.
func (c *Catalog) Current() *Edition { return c.current }

// Edition returns the edition with a hash.
func (c *Catalog) Edition(hash string) (*Edition, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if edition, ok := c.editions[hash]; ok {
		return edition, nil
	}
	edition, err := c.load(hash)
	if err != nil {
		return nil, fmt.Errorf("edition %.12s of the game: %w", hash, err)
	}
	c.editions[hash] = edition
	return edition, nil
}

func (c *Catalog) load(hash string) (*Edition, error) {
	archive, err := c.archive(hash)
	if err != nil {
		return nil, err
	}
	game, err := content.Open(archive)
	if err != nil {
		return nil, err
	}
	return Compile(game, c.builtIn)
}
