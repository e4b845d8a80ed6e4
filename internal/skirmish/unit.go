package skirmish

import (
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/sensor"
)

const (
	// sliver is the least health. A unit's is a fraction of its own full health,
	// in the same steps as a health sensor's, so that the two convert exactly.
	sliver = fixed.One >> 16

	chargeTicks = 10      // of warning before a unit fires
	facingStep  = 1 << 10 // as unit.facing is replicated

	// Against walls a unit is no wider than this, so that the largest fits a gap of one cell.
	widestBody = fixed.One * 15 / 32
)

func (u *Unit) pos() vec  { return xy(u.X, u.Y) }
func (b *Brain) pos() vec { return xy(b.X, b.Y) }

func (u *Unit) moveTo(b *Brain, p vec) {
	b.X, b.Y = p.X, p.Y
	p = snap(p)
	u.X, u.Y = p.X, p.Y
}

func (w *world) newBrain(breed int32, at vec) Brain {
	return Brain{Breed: breed, X: at.X, Y: at.Y, Clockwise: w.roll(2) == 0, Reload: w.reloadTicks(w.breed(breed))}
}

// reloadTicks varies by a quarter either way, so that a squad does not fire as one.
func (w *world) reloadTicks(kind *breed) int32 {
	ticks := (kind.reload*client.TickRate + fixed.Half).Floor()
	return int32(ticks - ticks/4 + w.roll(ticks/2+1))
}

// deploy puts so many of a squad's waiting units on the map, at its place.
func (w *world) deploy(id sensor.ID, squad *Squad, n int) {
	for range n {
		w.field(id, squad, w.roomFor(squad))
	}
}

// field puts one of a squad's waiting units on the map.
func (w *world) field(id sensor.ID, squad *Squad, at vec) {
	if w.fielded(id) == 0 {
		squad.Spell = 0
	}
	u, row := units.add(w.frame, id)
	b := &brains.Rows(w.frame)[row]
	*b = w.newBrain(squad.Breed, at)
	b.Fresh = true
	u.moveTo(b, at)
	w.cast(u, b, squad.Breed)
	u.Squad, u.Generation = uint32(id), squad.Generation
	u.Facing = fixed.Angle(w.roll(1<<16)) &^ (facingStep - 1)
	u.Health = squad.release()
}

// cast makes a unit one of a breed.
func (w *world) cast(u *Unit, b *Brain, breed int32) {
	kind := w.breed(breed)
	b.Breed, u.Kind, u.Size = breed, kind.name, round(kind.size, grain)
}

// post returns where a squad's units appear: at its place, or beside the exit that covers it.
func (w *world) post(squad *Squad) vec {
	at := w.ground.standAt(squad.Place)
	if exit := w.ground.exits[cellAt(at)]; exit != 0 {
		if beside, ok := w.ground.landing(exit); ok {
			return beside
		}
	}
	return at
}

func (w *world) roomFor(squad *Squad) vec {
	at, _ := w.roomNear(w.post(squad), nil, w.clearOfExits)
	return at
}

// release takes a unit out of those waiting, and returns its health.
func (s *Squad) release() fixed.Num {
	health := s.Waiting.Slice()[0]
	if s.Waiting.Remove(health); s.Waiting.Len() == 0 {
		s.Rest = 0
	}
	return fixed.Num(health) * sliver
}

func (w *world) stepUnits() {
	all, minds, tick := units.Rows(w.frame), brains.Rows(w.frame), w.tick()
	w.ground.routes.work = 0
	for row := range all {
		u, b := &all[row], &minds[row]
		b.Fresh = false
		if (tick+uint32(row))%thinkTicks == 0 {
			w.think(u, b, &trips.Rows(w.frame)[row])
		}
		before := u.pos()
		if step := xy(b.StepX, b.StepY); step != (vec{}) {
			u.moveTo(b, w.ground.slide(b.pos(), step, min(max(u.Size, avatarRadius), widestBody)))
		}
		b.leaveTrail(tick, u.pos().Sub(before))
		w.attack(u, b)
	}
}

// attack reloads and fires. A unit that has nobody in range stops short of
// charging, so every shot comes with its warning.
func (w *world) attack(u *Unit, b *Brain) {
	if b.Reload > chargeTicks {
		b.Reload--
		u.Charging = false
		return
	}
	kind, target := w.breed(b.Breed), w.target(b)
	u.Charging = target != nil && kind.volley+kind.ring > 0 && within(u.pos(), target.pos(), kind.reach)
	if !u.Charging {
		b.Reload = chargeTicks
	} else if b.Reload--; b.Reload <= 0 {
		w.fire(u, b, target.pos())
		b.Reload = w.reloadTicks(kind)
	}
}
