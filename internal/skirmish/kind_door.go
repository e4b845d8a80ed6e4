package skirmish

import "github.com/orrery/orrery/sensor"

func applyDoor(w *world, s *sensor.Sensor, auth *sensor.DoorAuth, _ *sensor.DoorSense) {
	door, _ := doors.ensure(w.frame, s.ID)
	if door == nil {
		return
	}
	door.Sensor, door.Place, door.Open = uint32(s.ID), s.Place, auth.IsOpen
	first, last := bounds(w.ground.footprint(s.Place))
	centre := first.centre().Add(last.centre())
	door.X, door.Y = centre.X/2, centre.Y/2
	door.Width, door.Height = int32(last.x-first.x+1), int32(last.y-first.y+1)
	w.syncDoors()
	if !door.Open {
		w.clearDoorways()
	}
}

// syncDoors makes the ground agree with the frame.
func (w *world) syncDoors() {
	closed := w.ground.scratch[:0]
	for _, door := range doors.Rows(w.frame) {
		if !door.Open {
			closed = append(closed, door.Place)
		}
	}
	w.ground.close(closed)
}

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
