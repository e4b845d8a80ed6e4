package skirmish

import "github.com/orrery/orrery/fixed"

const (
	shotTicks  = 6
	shotDamage = 20 * fixed.One
	shotRange  = 20 * fixed.One
	shotRadius = fixed.One / 8

	// MaxRewind is the most ticks by which a shot is judged in the past.
	MaxRewind = 15
	trailSize = MaxRewind + 1
)

// A shot is a player's, which arrives at once.
type shot struct {
	from, direction vec
	length          fixed.Num
	hit             bool
}

func newShot(g *ground, from vec, aim fixed.Angle) shot {
	direction := aim.Vec()
	return shot{from: from, direction: direction, length: g.reach(from, direction, shotRange)}
}

// strike ends the shot at a circle, if it gets that far.
func (s *shot) strike(centre vec, radius fixed.Num) bool {
	radius += shotRadius
	to := centre.Sub(s.from)
	aside := s.direction.Cross(to)
	if aside.Abs() > radius {
		return false
	}
	along, half := s.direction.Dot(to), (radius.Mul(radius) - aside.Mul(aside)).Sqrt()
	if along+half < 0 || max(along-half, 0) >= s.length {
		return false
	}
	s.length, s.hit = max(along-half, 0), true
	return true
}

func (a *Avatar) show(s *shot) { a.ShotLength, a.ShotHit = round(s.length, fixed.One/8), s.hit }

// judge hurts the first unit that was in a shot's way at the tick that its player saw.
func (w *world) judge(s *shot, seen uint32) {
	latest := w.tick() - 1 // units have yet to move in this tick
	rewind := min(max(int32(latest-seen), 0), MaxRewind)
	all, minds, victim := units.Rows(w.frame), brains.Rows(w.frame), 0
	for row := range all {
		if s.strike(all[row].pos().Sub(minds[row].travelled(latest, rewind)), all[row].Size) {
			victim = row
		}
	}
	if s.hit {
		minds[victim].hunt(s.from)
		w.hurt(victim, shotDamage)
	}
}

// leaveTrail notes a tick's move.
func (b *Brain) leaveTrail(tick uint32, move vec) {
	for b.Trail.Len() < trailSize {
		b.Trail.Append(0)
	}
	b.Trail.Slice()[tick%trailSize] = int32(uint8(move.X/grain))<<8 | int32(uint8(move.Y/grain))
}

// travelled sums the moves of so many ticks, up to the latest.
func (b *Brain) travelled(latest uint32, ticks int32) (sum vec) {
	if trail := b.Trail.Slice(); len(trail) == trailSize {
		for back := range uint32(ticks) {
			move := trail[(latest-back)%trailSize]
			sum = sum.Add(xy(fixed.Num(int8(move>>8))*grain, fixed.Num(int8(move))*grain))
		}
	}
	return sum
}
