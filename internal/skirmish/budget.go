package skirmish

import (
	"cmp"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/sensor"
)

const (
	// playerSight is how far off a unit is out of sight with nothing in between.
	playerSight = 24 * fixed.One

	// Units that have yielded come back once there has been room for restTicks,
	// so that they stay out of a lull between waves. For shyTicks more they
	// come back only where nobody sees.
	restTicks = 5 * client.TickRate
	shyTicks  = 10 * client.TickRate

	// turnTicks is how long a squad with nobody on the map waits on its equals.
	turnTicks = 15 * client.TickRate
	maxSpell  = 1 << 30
)

// A claim is one squad's part in sharing out the budget for a tick.
type claim struct {
	*Squad
	id      sensor.ID
	held    int // its units on the map, and the room kept for others
	wanted  int
	granted int
}

// before orders claims on the next room: by priority, then to the squad that
// holds least, then to the one that has waited longest.
func (c *claim) before(other *claim) bool {
	return cmp.Or(cmp.Compare(other.Priority, c.Priority), cmp.Compare(c.held, other.held), cmp.Compare(other.Spell, c.Spell)) < 0
}

// stepSquads gives waiting units what room there is, or can be made.
func (w *world) stepSquads() {
	all, waiting := squads.Rows(w.frame), false
	for row := range all {
		all[row].Spell = min(all[row].Spell+1, maxSpell)
		waiting = waiting || all[row].Waiting.Len() > 0
	}
	if !waiting {
		return
	}
	w.claims = w.claims[:0]
	for row := range all {
		id := squads.sensor(w.frame, row)
		w.claims = append(w.claims, claim{Squad: &all[row], id: id, held: w.fielded(id), wanted: all[row].Waiting.Len()})
	}
	for room := w.maxUnits - units.Len(w.frame); ; {
		// If the first claim can displace nobody, neither can any after it.
		c := w.firstClaim()
		if c == nil || room <= 0 && !w.displace(c) {
			break
		}
		room, c.held, c.wanted, c.granted = max(room-1, 0), c.held+1, c.wanted-1, c.granted+1
	}
	for i := range w.claims {
		w.honour(&w.claims[i])
	}
}

func (w *world) firstClaim() (first *claim) {
	for i := range w.claims {
		if c := &w.claims[i]; c.wanted > 0 && (first == nil || c.before(first)) {
			first = c
		}
	}
	return first
}

// honour brings on as many of a squad's units as it has been given room for.
func (w *world) honour(c *claim) {
	switch {
	case c.Rest == 0:
		w.deploy(c.id, c.Squad, c.granted)
	case c.granted == 0:
		c.Rest = restTicks + shyTicks
	case c.Rest > shyTicks || c.Rest%client.TickRate != 0 && c.Rest > 1:
		c.Rest-- // it looks for a hiding place only once a second
	default:
		c.Rest = max(c.Rest-1, 1)
		for range c.granted {
			at, hidden := w.roomNear(w.post(c.Squad), nil, func(p vec) bool { return w.clearOfExits(p) && !w.watched(p) })
			if !hidden && c.Rest > 1 {
				return
			} else if !hidden {
				at = w.roomFor(c.Squad)
			}
			w.field(c.id, c.Squad, at)
		}
	}
}

// A candidate is a unit that would yield.
type candidate struct {
	row      int
	owner    *claim
	seen     bool
	distance fixed.Num // to the nearest player
}

// before orders who yields to a claim: those below it before its equals, then the unseen,
// the lowest priority, the equal that holds most, and last the farthest.
func (c *candidate) before(other *candidate, to *claim) bool {
	switch {
	case (c.owner.Priority < to.Priority) != (other.owner.Priority < to.Priority):
		return c.owner.Priority < to.Priority
	case c.seen != other.seen:
		return other.seen
	case c.owner.Priority != other.owner.Priority:
		return c.owner.Priority < other.owner.Priority
	case c.owner.Priority == to.Priority && c.owner.held != other.owner.held:
		return c.owner.held > other.owner.held
	}
	return c.distance > other.distance
}

// displace makes one unit yield to a claim, and reports whether any would.
func (w *world) displace(c *claim) bool {
	var best candidate
	all, minds := units.Rows(w.frame), brains.Rows(w.frame)
	for row := range all {
		_, owner := squads.find(w.frame, sensor.ID(all[row].Squad))
		next := candidate{row: row, owner: &w.claims[owner]}
		// A new host may hold units whose squad it has yet to hear of.
		if next.owner.id != sensor.ID(all[row].Squad) || !next.owner.yields(c, false) {
			continue
		}
		// No station has been shown a fresh unit.
		if next.seen = !minds[row].Fresh && w.watched(all[row].pos()); !next.owner.yields(c, next.seen) {
			continue
		}
		next.distance = w.toNearestPlayer(all[row].pos())
		if best.owner == nil || next.before(&best, c) {
			best = next
		}
	}
	if best.owner != nil {
		w.withdraw(best.row, best.owner)
	}
	return best.owner != nil
}

// yields reports whether one of a squad's units, seen or not, gives way to a
// claim. Between equals a unit moves only if that evens them, which cannot be
// undone by the same rule, or to give a turn to a squad that has been shut out.
func (c *claim) yields(to *claim, seen bool) bool {
	if c.Priority != to.Priority {
		return c.Priority < to.Priority
	}
	if to.held == 0 && to.Spell >= turnTicks {
		return c.held > 1 || c.Spell >= turnTicks
	}
	return !seen && c.held > to.held+1
}

// withdraw takes a unit off the map, alive, to wait with the health that it has.
func (w *world) withdraw(row int, owner *claim) {
	owner.Waiting.Append(int32(max(units.Rows(w.frame)[row].Health/sliver, 1)))
	if !brains.Rows(w.frame)[row].Fresh {
		owner.Rest = restTicks + shyTicks
	}
	if owner.held--; owner.held == 0 {
		owner.Spell = 0
	}
	units.Remove(w.frame, row)
}

// watched reports whether a spot is in any player's sight. The dead watch too.
func (w *world) watched(p vec) bool {
	all := avatars.Rows(w.frame)
	for row := range all {
		if a := &all[row]; !a.Away && within(a.pos(), p, playerSight) && w.ground.sees(a.pos(), p) {
			return true
		}
	}
	return false
}

func (w *world) toNearestPlayer(p vec) fixed.Num {
	all, nearest := avatars.Rows(w.frame), fixed.Max
	for row := range all {
		if a := &all[row]; !a.Away {
			nearest = min(nearest, a.pos().Dist(p))
		}
	}
	return nearest
}
