package channel

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

var dawn = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// pair joins two ends by a network that holds each datagram for a random time.
type pair struct {
	ends     [2]*Channel
	flying   [2][][]byte // to each
	got      [2][][]byte
	restarts int
	random   *rand.Rand
	now      time.Time
	loss     float64
	deaf     bool // nothing is taken from the ends
}

func newPair(seed uint64) *pair {
	return &pair{ends: [2]*Channel{New(dawn), New(dawn)}, random: rand.New(rand.NewPCG(seed, 0)), now: dawn}
}

func (p *pair) run(ticks int) {
	for range 2 * ticks {
		p.now = p.now.Add(time.Second / 60)
		for i, c := range p.ends {
			for range 8 {
				if d := c.Write(nil, p.now, 1000, time.Second/10); d != nil && p.random.Float64() >= p.loss {
					p.flying[1-i] = append(p.flying[1-i], d)
				}
			}
			p.flying[i] = slices.DeleteFunc(p.flying[i], func(d []byte) bool {
				if p.random.IntN(2) == 0 {
					return false
				}
				if restarted, _ := c.Read(d); restarted {
					p.restarts++
				}
				return p.random.Float64() >= p.loss
			})
			for !p.deaf {
				m, _ := c.Next()
				if m == nil {
					break
				}
				p.got[i] = append(p.got[i], bytes.Clone(m))
			}
		}
	}
}

func TestMessagesArriveOnceAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := newPair(rapid.Uint64().Draw(t, "seed"))
		p.loss = rapid.Float64Range(0, 0.4).Draw(t, "loss")
		var want [2][][]byte
		for i, size := range rapid.SliceOfN(rapid.IntRange(0, 5000), 1, 40).Draw(t, "sizes") {
			to, m := p.random.IntN(2), bytes.Repeat([]byte{byte(i)}, size)
			p.ends[1-to].Send(m)
			want[to] = append(want[to], m)
			p.run(p.random.IntN(2))
		}
		p.run(300)
		for i, c := range p.ends {
			if !slices.EqualFunc(p.got[i], want[i], bytes.Equal) || !c.Idle() || c.Write(nil, p.now, 1000, 0) != nil {
				t.Fatalf("end %d got %d messages of %d, and idle is %v", i, len(p.got[i]), len(want[i]), c.Idle())
			}
		}
	})
}

func TestARestartReachesTheOtherEnd(t *testing.T) {
	for _, restart := range []func(p *pair){func(p *pair) { p.ends[0].Restart() }, func(p *pair) { p.ends[0] = New(p.now) }} {
		p := newPair(1)
		p.ends[0].Send([]byte("hello"))
		p.run(10)
		p.ends[1].Send([]byte("lost"))
		restart(p)
		p.ends[0].Send([]byte("again"))
		p.run(10)
		p.ends[1].Send([]byte("answer"))
		if p.run(10); p.restarts != 1 || string(bytes.Join(slices.Concat(p.got[1], p.got[0]), []byte(" "))) != "hello again answer" {
			t.Errorf("after %d restarts the ends got %q", p.restarts, p.got)
		}
	}
}

func TestAnEndThatDoesNotReadHoldsTheSenderBack(t *testing.T) {
	p, sent := newPair(1), 0
	p.deaf = true
	for p.ends[0].Send(make([]byte, 1<<16)) {
		sent++
	}
	if p.run(300); len(p.ends[1].stream) > MaxMessage+2000 || p.ends[0].Backlog() < MaxBacklog/2 || p.ends[1].Send(make([]byte, MaxMessage+1)) {
		t.Errorf("the reader holds %d bytes, and the sender %d", len(p.ends[1].stream), p.ends[0].Backlog())
	}
	p.deaf = false
	if p.run(1500); len(p.got[1]) != sent {
		t.Errorf("%d messages of %d arrived", len(p.got[1]), sent)
	}
}

func FuzzRead(f *testing.F) {
	c := New(dawn)
	c.Send([]byte("seed"))
	f.Add(c.Write(nil, dawn, 100, 0))
	f.Fuzz(func(t *testing.T, datagram []byte) {
		p := newPair(1)
		p.ends[0].Send(make([]byte, 3000))
		p.run(1)
		if _, err := p.ends[0].Read(datagram); len(datagram) < HeaderSize && !errors.Is(err, ErrMalformed) {
			t.Errorf("a short datagram gives %v", err)
		}
		p.run(5)
	})
}
