package page

import (
	"runtime"
	"sync"
	"weak"

	"github.com/orrery/orrery/internal/content"
)

// memo keeps what has been made from a game, for as long as something else keeps the game.
// Anyone may ask for these, so each is made once, and slow readers all hold the same bytes.
type memo[T any] struct {
	made sync.Map // memoKey to *memoEntry[T]
}

type memoKey struct {
	game weak.Pointer[content.Game]
	name string
}

type memoEntry[T any] struct {
	once  sync.Once
	value T
}

// get must be given only names that the game has. What build returns must not lead back to the game.
func (m *memo[T]) get(game *content.Game, name string, build func() T) T {
	key := memoKey{weak.Make(game), name}
	found, _ := m.made.LoadOrStore(key, new(memoEntry[T]))
	entry := found.(*memoEntry[T])
	entry.once.Do(func() {
		entry.value = build()
		runtime.AddCleanup(game, func(key memoKey) { m.made.Delete(key) }, key)
	})
	return entry.value
}
