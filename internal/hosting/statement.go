package hosting

import (
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

// Owes reports whether a player has inputs in the log that they have yet to sign for.
func (c *Course) Owes(player schema.Player) bool { return c.recorder != nil && c.book.Owes(player) }

// Served counts the inputs that have been stepped of each peer.
func (c *Course) Served() []wire.Served { return c.book.Served() }

// Request appends a request for a statement of those.
func (c *Course) Request(dst []byte, player schema.Player) []byte { return c.book.Request(dst, player) }

// Accept takes a player's statement, and logs it if it is true of the inputs that were stepped.
func (c *Course) Accept(player schema.Player, statement []byte) *InputError {
	if err := c.book.Accept(player, statement); err != nil {
		return &InputError{player, err}
	}
	c.note(&Entry{Kind: Stated, Player: player, Statement: statement})
	return nil
}

// Disputed returns a player who would be asked to sign for other inputs in one course than in another, or zero.
func (c *Course) Disputed(other *Course) schema.Player { return c.book.Disputed(&other.book) }
