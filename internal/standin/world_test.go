package standin

import (
	"bytes"
	"testing"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
)

func newWorld() *world {
	w := &world{goal: new(client.Goal)}
	w.Seat([]client.Seat{{Player: 7, Team: 1}})
	return w
}

// A trial kills its hosts, so only this test has one hand over.
func TestHandoverLosesNothing(t *testing.T) {
	kind := sensor.Schema.Sensor("squad")
	squad := &sensor.Sensor{ID: sensor.NewID(1, 2), Kind: kind, Place: 1, Generation: 1, Auth: kind.Auth.New(), Sense: kind.Sense.New()}
	alive := &schema.View[sensor.SquadSense](squad.Sense).Alive
	schema.View[sensor.SquadAuth](squad.Auth).Count, *alive = 6, 6

	old, next := newWorld(), newWorld()
	old.Apply(squad)
	const handover = 4*second + 7 // part of the way through a unit, and through a hit
	for tick := range uint32(handover) {
		old.Step(tick, nil)
	}
	state := old.Save(nil)
	for size := 2; size < len(state); size++ {
		if next.Load(state[:size]) == nil {
			t.Errorf("loaded %d of %d bytes", size, len(state))
		}
	}
	if err := next.Load(state); err != nil {
		t.Fatal(err)
	}
	if next.Read(squad); *alive != 4 {
		t.Fatalf("%d are alive after the handover, want 4", *alive)
	}
	next.Apply(squad)

	for tick := uint32(handover); tick < 10*second; tick++ {
		before := *alive
		old.Step(tick, nil)
		next.Step(tick, nil)
		if next.Read(squad); *alive < before-1 || !bytes.Equal(old.Save(nil), next.Save(nil)) {
			t.Fatalf("at tick %d, %d of %d are left, or the hosts differ", tick, *alive, before)
		}
	}
	if *alive != 0 {
		t.Errorf("%d are still alive", *alive)
	}
}
