package skirmish

import (
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/fixed"
)

const (
	boltRadius    = fixed.One / 8
	boltOverreach = 4 * fixed.One // how far past its unit's range a bolt flies
	boltAimStep   = 1 << 6        // as bolt.direction is replicated

	aimError  = 700 // the most that a unit misses by: about 4 degrees
	ringEvery = 4   // volleys
)

// fire sends a unit's volley toward a point.
func (w *world) fire(u *Unit, b *Brain, at vec) {
	kind := w.breed(b.Breed)
	count, apart := kind.volley.Floor(), (kind.spread * (1 << 16) / 360).Floor()
	if b.Volleys++; kind.ring > 0 && b.Volleys%ringEvery == 0 {
		count = kind.ring.Floor()
		apart = 1 << 16 / count
	}
	aim := at.Sub(u.pos()).Angle() + fixed.Angle(w.roll(2*aimError)-aimError-apart*(count-1)/2)
	for range count {
		bolt, _ := bolts.add(w.frame, 0)
		if bolt == nil {
			return
		}
		bolt.X, bolt.Y, bolt.Direction, bolt.Born = u.X, u.Y, aim&^(boltAimStep-1), w.tick()
		bolt.Speed, bolt.Damage = round(kind.boltSpeed, fixed.One/4), int32(kind.damage.Floor())
		bolt.Reach = round(w.ground.reach(u.pos(), bolt.Direction.Vec(), kind.reach+boltOverreach), fixed.One/8)
		aim += fixed.Angle(apart)
	}
}

// flown returns how far a bolt has gone by a tick, and whether it is still in the air.
func (b *Bolt) flown(tick uint32) (distance fixed.Num, flying bool) {
	const oldest = 64 * client.TickRate // the slowest bolt, over the longest reach
	age := tick - b.Born
	distance = b.Speed * fixed.Num(min(age, oldest)) / client.TickRate
	return distance, age < oldest && distance <= b.Reach
}

func (w *world) stepBolts() {
	all, players, tick := bolts.Rows(w.frame), avatars.Rows(w.frame), w.tick()
	for row := len(all) - 1; row >= 0; row-- {
		b := &all[row]
		distance, flying := b.flown(tick)
		at := xy(b.X, b.Y).Add(b.Direction.Vec().Scale(distance))
		// Its reach allows for walls, but a door may have closed since.
		flying = flying && !w.ground.solid(cellAt(at))
		for i := 0; flying && i < len(players); i++ {
			if a := &players[i]; within(a.pos(), at, avatarRadius+boltRadius) && a.active() {
				w.wound(i, b.Damage)
				flying = false
			}
		}
		if !flying {
			bolts.Remove(w.frame, row)
		}
	}
}
