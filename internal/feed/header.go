package feed

import (
	"time"

	"github.com/orrery/orrery/internal/bitstream"
)

const (
	// shortTickBits is how much of the tick a snapshot carries once its stream is acknowledged.
	shortTickBits = 10

	// A snapshot gives the round trip as a byte of roundTripUnit.
	roundTripUnit = 4 * time.Millisecond

	// A reply gives the time since the snapshot it acknowledges as a byte of milliseconds.
	longHold = 255
)

// coder writes or reads the fields of a header, so that one routine describes both.
type coder struct {
	w *bitstream.Writer
	r *bitstream.Reader
}

func (c coder) bits(v *uint32, n int) {
	if c.w != nil {
		c.w.WriteBits(uint64(*v), n)
	} else {
		*v = uint32(c.r.ReadBits(n))
	}
}

func (c coder) flag(v *bool) bool {
	if c.w != nil {
		c.w.WriteBool(*v)
	} else {
		*v = c.r.ReadBool()
	}
	return *v
}

// snapshotHeader starts a packet from a Feed. A reader gets only the low bits of some counters.
type snapshotHeader struct {
	// opening is set until the stream is acknowledged. Such a packet stands alone.
	// After that, stream has the mirror's name mixed in, so that no other takes it for its own.
	opening           bool
	stream, seq, tick uint32

	// An opening packet names the mirror that it is for, once the feed has heard from one.
	addressed bool
	mirror    uint32

	hasApplied bool
	applied    uint32
	roundTrip  uint32
}

func (h *snapshotHeader) code(c coder) {
	c.flag(&h.opening)
	c.bits(&h.stream, 16)
	c.bits(&h.seq, 16)
	tickBits, appliedBits := shortTickBits, 16
	if h.opening {
		tickBits, appliedBits = 32, 32
		if c.flag(&h.addressed) {
			c.bits(&h.mirror, 32)
		}
	}
	c.bits(&h.tick, tickBits)
	if c.flag(&h.hasApplied) {
		c.bits(&h.applied, appliedBits)
	}
	c.bits(&h.roundTrip, 8)
}

// replyHeader starts a packet from a Mirror.
type replyHeader struct {
	mirror uint32

	following   bool // whether the mirror has a stream to acknowledge
	stream, ack uint32
	earlier     uint32 // bit i is set if snapshot ack-1-i was received too
	hold        uint32

	newest, count uint32 // of the inputs that follow
}

func (h *replyHeader) code(c coder) {
	c.bits(&h.mirror, 32)
	if c.flag(&h.following) {
		c.bits(&h.stream, 16)
		c.bits(&h.ack, 16)
		c.bits(&h.earlier, 32)
		c.bits(&h.hold, 8)
	}
	c.bits(&h.newest, 32)
	c.bits(&h.count, 7)
}

// nearest returns the counter closest to near that has these low 16 bits.
func nearest(low, near uint32) uint32 { return near + uint32(int16(low-near)) }

// A form is what an entry of a snapshot does to its object.
type form struct {
	kind uint32

	// For a delta: how many packets ago its baseline was sent, and how many
	// before that the older one was, which is zero if there is none.
	age, span uint32
}

// The kinds of entry.
const (
	endEntry = iota
	removalEntry
	wholeEntry
	deltaEntry
)

// write writes f in the light of the last entry's.
func (f form) write(w *bitstream.Writer, last form) {
	if w.WriteBool(f == last); f == last {
		return
	}
	if w.WriteBits(uint64(f.kind), 2); f.kind == deltaEntry {
		w.WriteUvarint(uint64(f.age))
		w.WriteUvarint(uint64(f.span))
	}
}

func readForm(r *bitstream.Reader, last form) form {
	if r.ReadBool() {
		return last
	}
	f := form{kind: uint32(r.ReadBits(2))}
	if f.kind == deltaEntry {
		f.age = uint32(r.ReadUvarint())
		f.span = uint32(r.ReadUvarint())
	}
	return f
}
