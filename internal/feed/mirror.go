package feed

import (
	"fmt"
	"iter"
	"time"

	"github.com/orrery/orrery/internal/bitstream"
)

// lossWindow is about how many snapshots the share of losses is taken over.
const lossWindow = 128

// Mirror is the receiving end of a link, for one reign.
type Mirror struct {
	tick     time.Duration
	inputs   *Inputs
	receiver receiver

	named bool
	name  uint32 // the instant of the first reply

	stream  uint32
	acks    acks
	arrived time.Time // of the newest snapshot

	complete  bool
	applied   uint32
	roundTrip time.Duration

	expected int // snapshots, up to lossWindow
	loss     float64
}

// NewMirror returns an empty mirror. It sends the inputs that come after number
// after, until the host says how far it has got.
func NewMirror(layout Layout, tick time.Duration, inputs *Inputs, after uint32) *Mirror {
	return &Mirror{tick: tick, inputs: inputs, applied: after, receiver: receiver{stock: stock[duplica]{layout: layout}}}
}

// Read takes in a packet from the host's [Feed], and reports whether it brought
// a newer world. Old, repeated and stray packets are harmless, and a malformed
// one changes nothing.
func (m *Mirror) Read(now time.Time, packet []byte) (fresh bool, err error) {
	var (
		in     bitstream.Reader
		header snapshotHeader
	)
	in.Reset(packet)
	if header.code(coder{r: &in}); in.Err() != nil {
		return false, fmt.Errorf("a snapshot's header: %w", in.Err())
	}
	m.widen(&header)
	fresh, afresh := m.judge(&header)
	if !fresh {
		return false, nil
	}
	err = m.receiver.read(&in, stamp{header.seq, header.tick}, afresh)
	complete := in.ReadBool()
	if err == nil {
		err = in.Finish()
	}
	if err != nil {
		return false, fmt.Errorf("the snapshot of tick %d: %w", header.tick, err)
	}

	m.receiver.apply()
	if afresh {
		m.stream, m.acks, m.complete = header.stream, acks{newest: header.seq - 1}, false
	}
	m.countLosses(header.seq - m.acks.newest - 1)
	m.acks.add(header.seq, 1)
	m.arrived, m.complete = now, m.complete || complete
	m.roundTrip = time.Duration(header.roundTrip) * roundTripUnit
	if header.hasApplied && !before(m.inputs.Newest(), header.applied) {
		m.applied = header.applied
	}
	return true, nil
}

// widen restores the bits that a header leaves out of its counters.
func (m *Mirror) widen(h *snapshotHeader) {
	h.seq = nearest(h.seq, m.acks.newest)
	if !h.opening {
		newest := m.receiver.tick
		h.stream ^= m.name & 0xffff
		h.tick = newest + (h.tick-newest)%(1<<shortTickBits)
		h.applied = nearest(h.applied, m.inputs.Newest())
	}
}

// judge reports whether a snapshot is worth reading, and whether it starts a new
// stream. Ticks rise throughout a reign, so they tell a new feed from an old one.
func (m *Mirror) judge(h *snapshotHeader) (fresh, afresh bool) {
	follows := m.acks.any() && h.stream == m.stream && h.seq-m.acks.newest-1 < maxUnacknowledged
	switch newest := m.receiver.tick; {
	case !h.opening:
		return follows, false
	case h.addressed && (!m.named || h.mirror != m.name):
		return false, false
	case follows:
		return !before(h.tick, newest), false
	default:
		return !m.acks.any() || before(newest, h.tick), true
	}
}

// countLosses notes a snapshot that arrived after some that did not.
func (m *Mirror) countLosses(lost uint32) {
	for range min(lost, lossWindow) {
		m.expected = min(m.expected+1, lossWindow)
		m.loss += (1 - m.loss) / float64(m.expected)
	}
	m.expected = min(m.expected+1, lossWindow)
	m.loss -= m.loss / float64(m.expected)
}

// Write appends a reply of at most [MaxReplySize] bytes: acknowledgements, and
// the inputs that the host has not applied, or the newest of them that fit.
func (m *Mirror) Write(dst []byte, now time.Time) []byte {
	if !m.named {
		m.named, m.name = true, instant(now)
	}
	header := replyHeader{
		mirror: m.name, following: m.acks.any(),
		stream: m.stream, ack: m.acks.newest, earlier: uint32(m.acks.bits >> 1),
		newest: m.inputs.Newest(), count: m.inputs.countAfter(m.applied),
	}
	if header.following {
		header.hold = uint32(min(max(now.Sub(m.arrived).Milliseconds(), 0), longHold))
	}
	var out bitstream.Writer
	for ; ; header.count = header.count * 3 / 4 {
		out.Reset(dst)
		header.code(coder{w: &out})
		if m.inputs.codec.write(&out, &m.inputs.ring, header.count); out.Len() <= 8*MaxReplySize {
			return out.Bytes()
		}
	}
}

// Following reports whether a snapshot has been accepted.
func (m *Mirror) Following() bool { return m.acks.any() }

// Tick returns the tick of the newest snapshot.
func (m *Mirror) Tick() uint32 { return m.receiver.tick }

// Restarted reports whether the snapshot just read began a new stream, so that
// every earlier object is gone with no removal.
func (m *Mirror) Restarted() bool { return m.receiver.afresh }

// Changes yields what the fresh snapshot just read did, by ID. The entry is nil
// for a removal, and otherwise lasts until the next entry is asked for.
func (m *Mirror) Changes() iter.Seq2[uint32, *Entry] {
	return func(yield func(uint32, *Entry) bool) {
		for i := range m.receiver.changes {
			var e *Entry
			c := &m.receiver.changes[i]
			if !c.removal {
				e = m.receiver.entry(c.duplica)
			}
			if !yield(c.id, e) {
				return
			}
		}
	}
}

// Has reports whether the mirror holds an object. A nil mirror holds none.
func (m *Mirror) Has(id uint32) bool {
	return m != nil && m.receiver.find(m.receiver.duplicas, id) != nil
}

// Find returns an object's newest state, or nil. It lasts until the next entry is asked for.
func (m *Mirror) Find(id uint32) *Entry {
	if !m.Has(id) {
		return nil
	}
	return m.receiver.entry(m.receiver.find(m.receiver.duplicas, id))
}

// Complete reports whether, at some tick, the mirror has held every object of
// the host's. It starts over if the feed does, as the world does.
func (m *Mirror) Complete() bool { return m.complete }

// Applied returns the number of the last input that the objects reflect. Until the
// host has applied one, that is the number given to [NewMirror].
func (m *Mirror) Applied() uint32 { return m.applied }

// HostTick estimates the tick that the host is on. It is zero before the first snapshot.
func (m *Mirror) HostTick(now time.Time) uint32 {
	if !m.acks.any() {
		return 0
	}
	return m.receiver.tick + uint32((max(now.Sub(m.arrived), 0)+m.roundTrip/2)/m.tick)
}

// RoundTrip returns the time to the host and back as the host measures it, or zero until it has.
func (m *Mirror) RoundTrip() time.Duration { return m.roundTrip }

// Loss returns the share of recent snapshots that were lost or overtaken.
func (m *Mirror) Loss() float64 { return m.loss }
