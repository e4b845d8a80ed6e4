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

// deploy puts a squad's waiting units on the map, as far as there is room.
func (w *world) deploy(id sensor.ID, squad *Squad) {
	for squad.Waiting > 0 && units.Len(w.frame) < MaxUnits {
		at := w.roomFor(squad)
		u, row := units.add(w.frame, id)
		b, kind := &brains.Rows(w.frame)[row], w.breed(squad.Breed)
		*b = w.newBrain(squad.Breed, at)
		b.Fresh = true
		u.moveTo(b, at)
		u.Kind, u.Size, u.Squad, u.Generation = kind.name, round(kind.size, grain), uint32(id), squad.Generation
		u.Facing = fixed.Angle(w.roll(1<<16)) &^ (facingStep - 1)
		u.Health = squad.release()
	}
}

func (w *world) roomFor(squad *Squad) vec {
	at, _ := w.roomNear(w.ground.standAt(squad.Place), nil, func(vec) bool { return true })
	return at
}

// release takes one unit out of those waiting, and returns its share of their health.
func (s *Squad) release() fixed.Num {
	share := min(s.WaitingHealth/fixed.Num(s.Waiting)&^(sliver-1), fixed.One)
	s.Waiting, s.WaitingHealth = s.Waiting-1, s.WaitingHealth-share
	return max(share, sliver)
}

func (w *world) stepSquads() {
	all := squads.Rows(w.frame)
	for row := range all {
		if all[row].Waiting > 0 {
			w.deploy(squads.sensor(w.frame, row), &all[row])
		}
	}
}

func (w *world) stepUnits() {
	all, minds, tick := units.Rows(w.frame), brains.Rows(w.frame), w.tick()
	for row := range all {
		u, b := &all[row], &minds[row]
		b.Fresh = false
		if (tick+uint32(row))%thinkTicks == 0 {
			w.think(u, b)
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
