package feed

import (
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/bitstream"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/schema"
)

var pad = schema.MustParse("pad.schema", "input pad {\n fire: bool\n gear: int(0..4)\n}").Inputs[0]

// mash returns a reply whose every input presses or releases a button, so that none can be shed.
func mash(mirror, newest, count uint32) []byte {
	inputs, record := NewInputs(pad, newest-count+1), pad.New()
	for range count {
		pad.Field("fire").Set(record, int64(inputs.Newest()&1))
		inputs.Add(record, 0)
	}
	var w bitstream.Writer
	(&replyHeader{mirror: mirror, newest: newest, count: count}).code(coder{w: &w})
	inputs.codec.write(&w, &inputs.ring, count)
	return w.Bytes()
}

// escorted is an honest host and the node's observer.
type escorted struct {
	now      time.Time
	tick     uint32
	feed     *Feed
	observer *Observer
	since    int // ticks since the last mark was answered
	missed   int
}

func newEscorted() *escorted {
	return &escorted{now: dawn, feed: NewFeed(layout, pad, tick, player), observer: NewObserver(pad)}
}

func (e *escorted) run(ticks int) {
	for range ticks {
		e.now, e.tick, e.since = e.now.Add(tick), e.tick+1, e.since+1
		e.feed.Next()
	}
	e.observer.Snapshot(e.feed.Write(nil, e.now, e.tick, 1000))
}

// mark is a round at the least that the host may be given.
func (e *escorted) mark() {
	if e.since < EscortTicks-1 {
		return
	}
	e.observer.Mark()
	if e.run(1); !e.observer.Served(e.tick) {
		e.missed++
	}
	e.since = 0
}

// obey plays a hostile peer, whose moves take four bytes each.
func (e *escorted) obey(t *testing.T, script []byte) {
	jumps := [...]uint32{0, 1, 2, 30, MaxInputs, MaxInputs + 1, 1000, maxOwed, 1 << 15, 1 << 16, 1 << 31, 1<<31 - 1}
	var newest [2]uint32 // by each path
	for ; len(script) >= 4; script = script[4:] {
		move, path, jump := script[0]%8, script[0]>>3&1, jumps[int(script[1]>>1)%len(jumps)]
		if script[1]&1 == 1 {
			jump = -jump
		}
		switch {
		case move == 0:
			e.mark()
		case move <= 2:
			e.run(1 + int(script[1]%4)*int(script[2]%5))
		default:
			newest[path] = newest[script[0]>>4&1] + jump
			reply := mash(uint32(script[2]/100)<<30, newest[path], uint32(script[3])%(MaxInputs+1))
			if move == 3 {
				reply[int(script[2])%len(reply)] ^= script[3]
			}
			if path == 1 && e.observer.Reply(reply) && e.feed.ReadEscorted(e.now, reply) != nil {
				t.Fatalf("the host refuses a reply that was passed: % x", reply)
			}
			_ = e.feed.Read(e.now, reply)
		}
	}
	if e.missed > 0 {
		t.Errorf("an honest host missed %d marks", e.missed)
	}
}

func randomScript(seed uint64) []byte {
	script := make([]byte, 400)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(script)
	return script
}

func TestNoPeerCanMakeAnHonestHostMissAMark(t *testing.T) {
	for seed := range uint64(150) {
		if newEscorted().obey(t, randomScript(seed)); t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

func FuzzEscort(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(randomScript(seed))
	}
	f.Fuzz(func(t *testing.T, script []byte) { newEscorted().obey(t, script[:min(len(script), 1000)]) })
}

func TestAnInputThatIsKeptBackMissesAMark(t *testing.T) {
	e := newEscorted()
	for number := uint32(1); number <= 4; number++ {
		if reply := mash(1, number, 1); e.observer.Reply(reply) && number == 1 {
			_ = e.feed.ReadEscorted(e.now, reply)
		}
		e.run(EscortTicks)
		e.mark()
	}
	if e.missed != 2 {
		t.Errorf("%d marks were missed, want the two after the second input was due", e.missed)
	}
}

func TestAPeerGetsOneInputATickHoweverManyItSends(t *testing.T) {
	f, used := NewFeed(layout, pad, tick, player), 0
	for n := range uint32(100) {
		if err := f.Read(at(int(n)), mash(1, 10*(n+1), 10)); err != nil {
			t.Fatal(err)
		}
		if _, _, ok := f.Next(); ok {
			used++
		}
	}
	// Nor can it save them up: what waits is no more than the queue holds.
	for _, _, ok := f.Next(); ok; _, _, ok = f.Next() {
		used++
	}
	if used < 100 || used > 100+MaxInputs {
		t.Errorf("%d of 1,000 inputs were used in 100 ticks and after", used)
	}
}

func TestAnInputOutsideTheSchemaIsRefused(t *testing.T) {
	var w bitstream.Writer
	(&replyHeader{newest: 1, count: 1}).code(coder{w: &w})
	w.WriteVarint(0)
	for _, bit := range []bool{true, false, true} { // the input differs, not in fire, but in gear
		w.WriteBool(bit)
	}
	w.WriteBits(7, 3)
	f := NewFeed(layout, pad, tick, player)
	err := f.Read(dawn, w.Bytes())
	if _, _, ok := f.Next(); ok || !errors.Is(err, pack.ErrRange) || NewObserver(pad).Reply(w.Bytes()) {
		t.Errorf("gear 7 of 4 gives %v, and was used: %v", err, ok)
	}
}
