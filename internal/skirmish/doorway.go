package skirmish

import "github.com/orrery/orrery/sensor"

// clearDoorways puts whatever a door has closed on onto the nearest floor.
func (w *world) clearDoorways() {
	g, players, enemies, carried := w.ground, avatars.Rows(w.frame), units.Rows(w.frame), flags.Rows(w.frame)
	for row := range players {
		if a := &players[row]; g.solid(cellAt(a.pos())) {
			a.warp(g.settle(a.pos()))
		}
	}
	for row := range enemies {
		if b := &brains.Rows(w.frame)[row]; g.solid(cellAt(b.pos())) {
			enemies[row].moveTo(b, g.settle(b.pos()))
		}
	}
	for row := range carried {
		if f := &carried[row]; g.solid(cellAt(f.pos())) {
			f.moveTo(g.settle(f.pos()))
		}
	}
}

// regroup places again those who have appeared since the last tick. A new host
// may hear of them before it hears of a door, and spread them to both its sides.
func (w *world) regroup() {
	for row, life := range lives.Rows(w.frame) {
		if life.Fresh {
			w.enter(&avatars.Rows(w.frame)[row], life.Entry)
		}
	}
	all, minds := units.Rows(w.frame), brains.Rows(w.frame)
	for row := range all {
		if squad, _ := squads.find(w.frame, sensor.ID(all[row].Squad)); squad != nil && minds[row].Fresh {
			if _, joined := w.ground.route(minds[row].pos(), w.post(squad), maxHunt); !joined {
				all[row].moveTo(&minds[row], w.roomFor(squad))
			}
		}
	}
}
