package trial

import (
	"fmt"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/mail"
)

// escrow checks that each held reward is decided once, and that only a cheat forfeits one.
type escrow struct {
	cheat  actor.ID
	stakes map[stake]*decisions

	held, forfeited int
}

// A stake is all the rewards that look alike in a journal.
type stake struct {
	activity, player actor.ID
	item             string
	count            int64
}

// A held reward that is paid in full looks like any other, so given may count too many.
type decisions struct{ held, given, otherwise int }

func (e *escrow) note(activity, player actor.ID, effect mail.Effect) error {
	s := stake{activity, player, effect.Name, effect.Count}
	d := e.stakes[s]
	switch effect.Kind {
	case mail.Hold:
		if d == nil {
			d = &decisions{}
			e.stakes[s] = d
		}
		d.held++
		e.held++
	case mail.Give:
		if d != nil {
			d.given++
		}
	case mail.Forfeit:
		if e.forfeited++; player != e.cheat {
			return fmt.Errorf("%w: %s forfeited %d %s in %s", ErrFalseAccusation, player, s.count, s.item, activity)
		}
		fallthrough
	case mail.Trust:
		if d == nil || d.otherwise == d.held {
			return fmt.Errorf("%s decided on %d %s for %s more often than it held them", activity, s.count, s.item, player)
		}
		d.otherwise++
	}
	return nil
}

// close checks that nothing is still held from a player.
func (e *escrow) close(player actor.ID) (err error) {
	for s, d := range e.stakes {
		if s.player != player || d.given+d.otherwise >= d.held {
			continue
		}
		// The same seed must give the same error.
		if left := fmt.Errorf("%s still holds %d %s from %s", s.activity, s.count, s.item, player); err == nil || left.Error() < err.Error() {
			err = left
		}
	}
	return err
}
