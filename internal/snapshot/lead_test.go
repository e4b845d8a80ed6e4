package snapshot

import (
	"math"
	"testing"
	"time"

	"github.com/orrery/orrery/replica"
	"github.com/orrery/orrery/schema"
)

var walker = schema.MustParse("lead.schema", `
class walker {
    x: fixed(-1024..1024, 1/64) smooth
    warps: count break
}`).Class("walker")

func walkerAt(x float64, warps int64) []byte {
	record := walker.New()
	walker.Field("x").Set(record, metres(x))
	walker.Field("warps").Set(record, warps)
	return record
}

func walkerX(record []byte) float64 { return float64(walker.Field("x").Get(record)) / metre }

func drawnX(l *Lead, now time.Time) float64 {
	record := walker.New()
	l.Draw(now, record)
	return walkerX(record)
}

func TestACorrectionIsEased(t *testing.T) {
	l := NewLead(tick)
	l.Begin(at(0), walker, walkerAt(0, 0))
	x := 0.0
	for ticks := 1; ticks <= 30; ticks++ {
		l.Begin(at(ticks), walker, walkerAt(1, 0))
		for now := at(ticks); now.Before(at(ticks + 1)); now = now.Add(frame) {
			l.Steer(walkerAt(1, 0))
			next := drawnX(l, now)
			if next < x || next > x+0.1 {
				t.Fatalf("in tick %d it goes from %.3f to %.3f", ticks, x, next)
			}
			x = next
		}
	}
	if x != 1 {
		t.Errorf("it ends at %v", x)
	}
}

func TestATeleportIsNotEased(t *testing.T) {
	for name, to := range map[string][]byte{"a break": walkerAt(1, 1), "a long way": walkerAt(9, 0)} {
		l := NewLead(tick)
		l.Begin(at(0), walker, walkerAt(0, 0))
		l.Begin(at(1), walker, to)
		if x := drawnX(l, at(1)); x != walkerX(to) || Mispredicted(walker, walkerAt(0, 0), to) {
			t.Errorf("after %s it is at %v, or counts as mispredicted", name, x)
		}
	}
}

func TestSteeringGoesOnFromWhatWasDrawn(t *testing.T) {
	l := NewLead(tick)
	l.Begin(at(0), walker, walkerAt(0, 0))
	l.Steer(walkerAt(1, 0))
	half := at(0).Add(tick / 2)
	drawnX(l, half)
	l.Steer(walkerAt(-1, 0))
	if x, next := drawnX(l, half), drawnX(l, half.Add(frame)); math.Abs(x-0.5) > 1e-4 || next >= x {
		t.Errorf("on turning back it is at %v, and then %v", x, next)
	}
}

func TestThePlayoutCutsOnABreak(t *testing.T) {
	for warps, smoothed := range []bool{true, false} {
		p := NewPlayout(tick)
		var world replica.World
		for ticks, record := range [][]byte{walkerAt(0, 0), walkerAt(1, int64(warps))} {
			world.Reset(uint32(ticks))
			world.Add(replica.Object{ID: 1, Class: walker, Record: record})
			p.Add(at(ticks), &world)
		}
		between, x := false, 0.0
		for now := at(1); now.Before(at(9)); now = now.Add(frame) {
			p.Draw(now, &world)
			o, _ := world.Find(1)
			x = walkerX(o.Record)
			between = between || x > 0 && x < 1
		}
		if between != smoothed || x != 1 {
			t.Errorf("with %d warps, drawn between is %v, and it ends at %v", warps, between, x)
		}
	}
}
