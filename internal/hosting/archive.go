package hosting

import (
	"slices"
	"time"

	"github.com/orrery/orrery/internal/wire"
)

// What a station keeps for audits.
const (
	KeepFor   = 5 * time.Minute
	KeepBytes = 8 << 20

	// maxChallenges is how many may wait for an answer. The node repeats any more.
	maxChallenges = 32

	// maxReigns is how many of its reigns a station remembers having recorded.
	maxReigns = 64

	// sealSize stands for the memory of a window besides its bytes.
	sealSize = 512
)

// Archive is a station's recent windows, from whichever reigns, and the
// challenges that it has yet to answer. Its zero value is empty.
type Archive struct {
	windows []kept // oldest first
	size    int
	reigns  []reign

	challenges []wire.Challenge
	sending    []byte // the window that the first of them asks for
}

type kept struct {
	*Sealed
	since time.Time
}

type reign struct {
	instance wire.Instance
	number   wire.Reign
}

func (k kept) size() int { return sealSize + len(k.Window.Log) + len(k.Window.End) }

// Open reports whether a reign may be recorded, which is so only once. A station
// that gave up its seat and came back to the same reign would contradict its own seals.
func (a *Archive) Open(instance wire.Instance, number wire.Reign) bool {
	if slices.Contains(a.reigns, reign{instance, number}) {
		return false
	}
	a.reigns = append(a.reigns[max(len(a.reigns)+1-maxReigns, 0):], reign{instance, number})
	return true
}

// Keep adds a window. Of one that is too large to be asked for, it keeps the seal.
func (a *Archive) Keep(now time.Time, w *Sealed) {
	if w.Seal.Size > wire.MaxWindow {
		w = &Sealed{Seal: w.Seal}
	}
	k := kept{w, now}
	a.windows, a.size = append(a.windows, k), a.size+k.size()
	a.expire(now)
}

func (a *Archive) expire(now time.Time) {
	for len(a.windows) > 0 && (a.size > KeepBytes || now.Sub(a.windows[0].since) > KeepFor) {
		a.size -= a.windows[0].size()
		a.windows[0] = kept{}
		a.windows = a.windows[1:]
	}
}

// Ask queues a challenge, unless it is being answered already. Seals go before windows.
func (a *Archive) Ask(m *wire.Challenge) {
	repeats := func(c wire.Challenge) bool {
		return c.Instance == m.Instance && c.Reign == m.Reign && c.Seals == m.Seals && c.Window == m.Window
	}
	switch {
	case slices.ContainsFunc(a.challenges, repeats) || len(a.challenges) == maxChallenges:
	case m.Seals:
		a.challenges, a.sending = slices.Insert(a.challenges, 0, *m), nil
	default:
		a.challenges = append(a.challenges, *m)
	}
}

// Forget drops the challenges, when part of an answer may have been lost with a link.
func (a *Archive) Forget() { a.challenges, a.sending = nil, nil }

// Busy reports whether a challenge is being answered.
func (a *Archive) Busy() bool { return len(a.challenges) > 0 }

// Next returns the one message to send this tick, or nil. So answers never crowd out play.
func (a *Archive) Next(now time.Time) wire.Message {
	if a.expire(now); !a.Busy() {
		return nil
	}
	message, more := a.answer(&a.challenges[0])
	if !more {
		a.challenges, a.sending = a.challenges[1:], nil
	}
	return message
}

// answer returns the next part of a challenge's answer, and moves the challenge on.
func (a *Archive) answer(c *wire.Challenge) (message wire.Message, more bool) {
	answer := &wire.Answer{Instance: c.Instance, Reign: c.Reign, Window: c.Window}
	w := a.from(c)
	if w != nil && c.Seals {
		c.Window = w.Seal.Window + 1
		return &w.Seal, a.from(c) != nil
	}
	if a.sending == nil {
		if w == nil || w.Seal.Window != c.Window || w.Seal.Size > wire.MaxWindow {
			return answer, false
		}
		a.sending = w.Window.Marshal()
	}
	answer.Size = uint32(len(a.sending))
	answer.Offset = min(c.Offset, answer.Size)
	c.Offset = min(answer.Offset+wire.MaxAnswer, answer.Size)
	answer.Data = a.sending[answer.Offset:c.Offset]
	return answer, c.Offset < answer.Size
}

// from returns the first window that is kept of a challenge's reign, from its window on.
func (a *Archive) from(c *wire.Challenge) *Sealed {
	for _, k := range a.windows {
		if s := &k.Seal; s.Instance == c.Instance && s.Reign == c.Reign && s.Window >= c.Window {
			return k.Sealed
		}
	}
	return nil
}
