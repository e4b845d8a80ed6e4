package feed

import (
	"time"

	"github.com/orrery/orrery/internal/bitstream"
	"github.com/orrery/orrery/schema"
)

const (
	// ackWindow is how many of the latest snapshots can still be acknowledged.
	ackWindow = 64

	// maxUnacknowledged is how many snapshots in a row may go unacknowledged before the stream starts again.
	maxUnacknowledged = 256

	// A mirror that looks older than the peer's is a stray packet, unless the
	// peer's clock was set back. It is believed after this many packets in a row,
	// and this long a silence from the other.
	strangerPackets = 16
	strangerSilence = time.Second
)

// Feed is the sending end of a link.
type Feed struct {
	sender sender
	stream stream

	ready     bool
	mirror    uint32 // which one the peer has, once ready
	heard     time.Time
	strangers int
	escorted  int // for how many more ticks

	roundTrip time.Duration
	throttle  throttle

	codec inputCodec
	batch ring // the inputs of the packet being read
	queue queue
}

// stream is one run of numbered snapshots, which build on each other.
type stream struct {
	open  bool
	id    uint32
	start time.Time

	seq   uint32 // of the last snapshot
	count int    // of those in sent
	sent  [ackWindow]struct {
		at   time.Duration
		tick uint32
	}

	acks      acks
	ackedTick uint32
}

// acks says which recent snapshots a mirror has received.
type acks struct {
	newest uint32
	bits   uint64 // bit i stands for newest-i
}

func (a acks) any() bool { return a.bits != 0 }

func (a acks) has(seq uint32) bool { return a.bits>>(a.newest-seq)&1 != 0 }

// add takes in bits that count back from a later snapshot.
func (a *acks) add(newest uint32, bits uint64) {
	a.newest, a.bits = newest, a.bits<<(newest-a.newest)|bits
}

// NewFeed returns the feed for a player's station, whose inputs have a table or are nil.
func NewFeed(layout Layout, input *schema.Table, tick time.Duration, player schema.Player) *Feed {
	f := &Feed{sender: sender{player: player, stock: stock[master]{layout: layout}, masters: map[uint32]*master{}}, codec: newInputCodec(input)}
	size := len(f.codec.defaults)
	f.batch, f.queue = newRing(size), newQueue(input, size, tick)
	return f
}

// Put sets an object's state, which is then sent until it is acknowledged. It
// reports false if there is no room for the object yet.
func (f *Feed) Put(e *Entry) bool { return f.sender.put(e) }

// Remove takes an object from the mirror.
func (f *Feed) Remove(id uint32) { f.sender.remove(id) }

// Idle reports whether the mirror is known to have everything.
func (f *Feed) Idle() bool { return len(f.sender.due) == 0 }

// Budget returns the size that congestion holds snapshots to, if less than most.
func (f *Feed) Budget(most int) int { return f.throttle.limit(most) }

// Write appends the snapshot of a tick, in at most budget bytes, and in fewer
// under congestion. It appends nothing if even a header would not fit.
func (f *Feed) Write(dst []byte, now time.Time, tick uint32, budget int) []byte {
	s := &f.stream
	if !s.open || s.broken(tick) {
		f.restart(now)
	}
	header := snapshotHeader{
		opening: !s.acks.any(), stream: s.id, seq: s.seq + 1, tick: tick,
		addressed: f.ready, mirror: f.mirror,
		hasApplied: f.queue.hasApplied, applied: f.queue.applied,
		roundTrip: uint32(min(f.roundTrip.Round(roundTripUnit)/roundTripUnit, 255)),
	}
	if !header.opening {
		header.stream ^= f.mirror
	}
	var out bitstream.Writer
	out.Reset(dst)
	header.code(coder{w: &out})
	room := 8*min(budget, maxBudget) - trailerBits
	if out.Len() > room {
		return dst
	}

	s.seq, s.count = s.seq+1, min(s.count+1, ackWindow)
	sent := &s.sent[s.seq%ackWindow]
	sent.at, sent.tick = now.Sub(s.start), tick
	f.sender.write(&out, stamp{s.seq, tick}, s.acks, min(room, 8*f.Budget(min(budget, maxBudget))-trailerBits), room)
	f.throttle.sent(out.Len() / 8)
	return out.Bytes()
}

// broken reports whether a mirror might misread the short counters of the next snapshot.
func (s *stream) broken(tick uint32) bool {
	if s.count > 0 && before(tick, s.sent[s.seq%ackWindow].tick) {
		return true
	}
	return s.acks.any() && (s.seq-s.acks.newest >= maxUnacknowledged || tick-s.ackedTick >= 1<<shortTickBits)
}

// restart begins a stream that assumes nothing of the mirror.
func (f *Feed) restart(now time.Time) {
	// Fibonacci hashing spreads nearby instants over both numbers.
	hash := instant(now) * 0x9e3779b1
	id := hash >> 16
	if id == f.stream.id {
		id ^= 1
	}
	f.stream = stream{open: true, id: id, seq: hash, start: now}
	f.sender.forget(hash)
}

// Read takes in a packet from the peer's [Mirror]. Old, repeated and stray
// packets are harmless, and a malformed one changes nothing.
func (f *Feed) Read(now time.Time, packet []byte) error {
	header, err := f.codec.readReply(packet, &f.batch)
	if err != nil || !f.admit(now, &header) {
		return err
	}
	if f.stream.named(&header) {
		f.acknowledge(now, &header)
	}
	if f.escorted == 0 {
		f.queue.measure(now)
		f.queue.merge(&f.batch)
	}
	return nil
}

func (s *stream) named(h *replyHeader) bool { return s.open && h.following && h.stream == s.id }

// admit reports whether a reply is from the peer's present mirror, and changes over to a new one.
func (f *Feed) admit(now time.Time, h *replyHeader) bool {
	switch {
	case !f.ready:
		// A reply to another feed is a stray, or its mirror will soon follow this one.
		if h.following && !f.stream.named(h) {
			return false
		}
	case h.mirror != f.mirror:
		f.strangers++
		if f.escorted > 0 || before(h.mirror, f.mirror) && (f.strangers < strangerPackets || now.Sub(f.heard) < strangerSilence) {
			return false
		}
		f.changeMirror(h.newest)
	}
	f.hear(now, h.mirror)
	return true
}

func (f *Feed) changeMirror(newest uint32) {
	f.stream.open = false
	f.queue.changeMirror(newest)
}

func (f *Feed) hear(now time.Time, mirror uint32) {
	f.ready, f.mirror, f.heard, f.strangers = true, mirror, now, 0
}

func (f *Feed) acknowledge(now time.Time, h *replyHeader) {
	s := &f.stream
	seq := nearest(h.ack, s.seq)
	if s.seq-seq >= uint32(s.count) || s.acks.any() && !before(s.acks.newest, seq) {
		return
	}
	sent := s.sent[seq%ackWindow]
	span := seq - s.acks.newest
	if s.acks.any() {
		f.throttle.acknowledged(span, uint64(h.earlier)<<1|1, f.roundTrip)
	}
	s.acks.add(seq, uint64(h.earlier)<<1|1)
	s.ackedTick = sent.tick
	if h.hold == longHold {
		return
	}
	sample := max(now.Sub(s.start)-sent.at-time.Duration(h.hold)*time.Millisecond, 0)
	if f.roundTrip == 0 {
		f.roundTrip = sample
	}
	// A stall says little about the next round trip, so its pull is limited.
	f.roundTrip += min(sample-f.roundTrip, 2*f.queue.tick) / 8
}

// Next returns the peer's input for one tick, which lasts until the next Read.
// It gives each input once and in order, but skips those of a backlog, and ok is
// false if none is waiting.
func (f *Feed) Next() (record []byte, seen uint32, ok bool) {
	f.escorted = max(f.escorted-1, 0)
	return f.queue.next()
}

// Applied returns the number of the last input from Next or ResumeAfter, or zero before either.
func (f *Feed) Applied() uint32 { return f.queue.applied }

// ResumeAfter makes Next go on after input n, the last that the previous host applied.
func (f *Feed) ResumeAfter(n uint32) { f.queue.resumeAfter(n) }

// Ready reports whether the peer has been heard from.
func (f *Feed) Ready() bool { return f.ready }

// RoundTrip returns the smoothed time to the peer and back, or zero until it is known.
func (f *Feed) RoundTrip() time.Duration { return f.roundTrip }
