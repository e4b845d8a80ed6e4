package signed

import (
	"bytes"

	"github.com/orrery/orrery/schema"
)

// Disputed returns the first player whose unsigned inputs are not the same in two books, or zero.
func (b *Book) Disputed(other *Book) schema.Player {
	for _, t := range b.tabs {
		if theirs := other.tab(t.player); theirs != nil && !bytes.Equal(t.unsigned, theirs.unsigned) {
			return t.player
		}
	}
	return 0
}
