package feed

import (
	"time"

	"github.com/orrery/orrery/internal/bitstream"
	"github.com/orrery/orrery/schema"
)

// When a peer says that it is starved, the node escorts the link: it passes the
// replies on itself, and reads the snapshots that follow. The peer may be lying,
// and may send anything by any path. So a feed makes a promise that nothing can
// keep it from: each reply that an [Observer] has passed is applied, or overtaken,
// within EscortTicks.
const (
	// EscortTicks is the most inputs that wait on an escorted link.
	EscortTicks = 5

	// escortLasts is how many ticks after an escorted reply other replies bring no inputs.
	escortLasts = 3 * EscortTicks

	// An observer starts afresh when a peer's numbers are this far beyond what
	// has been applied, since a snapshot has only their low 16 bits.
	maxOwed = 1 << 14
)

// ReadEscorted takes the inputs of a reply that an [Observer] has passed, and
// believes it over all that came before. Its acknowledgements are for Read.
func (f *Feed) ReadEscorted(now time.Time, packet []byte) error {
	header, err := f.codec.readReply(packet, &f.batch)
	if err != nil {
		return err
	}
	if f.ready && header.mirror != f.mirror {
		f.changeMirror(header.newest)
	}
	f.hear(now, header.mirror)
	f.escorted = escortLasts
	f.queue.measure(now)
	f.queue.insist(&f.batch)
	return nil
}

// Observer stands between the ends of a link, and judges whether the feed serves the mirror.
type Observer struct {
	codec inputCodec
	batch ring

	begun  bool
	mirror uint32

	// These are numbers of inputs: the last that was passed, the last that had
	// been at each of the last two marks, and the last seen to be applied.
	newest, marked, owed, applied uint32

	news uint32 // how many inputs of the batch are new

	snapshot bool // one has come since the last mark
	tick     uint32
}

// NewObserver returns the observer of a link whose inputs have a table, or are nil.
func NewObserver(input *schema.Table) *Observer {
	o := &Observer{codec: newInputCodec(input)}
	o.batch = newRing(len(o.codec.defaults))
	return o
}

// Reply reports whether a packet from the mirror is to be passed on: it is well formed, and has news.
func (o *Observer) Reply(packet []byte) bool {
	h, err := o.codec.readReply(packet, &o.batch)
	follows := o.begun && h.mirror == o.mirror
	if err != nil || h.count == 0 || follows && o.newest-h.newest < MaxInputs {
		return false
	}
	if o.news = min(h.count, EscortTicks); follows {
		o.news = min(o.news, h.newest-o.newest)
	}
	if !follows || before(h.newest, o.newest) || h.newest-o.applied > maxOwed {
		o.begun, o.mirror = true, h.mirror
		o.marked, o.owed, o.applied = h.newest-1, h.newest-1, h.newest-1
	}
	o.newest = h.newest
	return true
}

// News yields the new inputs of the reply that has just been passed, or the last EscortTicks of them.
func (o *Observer) News(yield func(Input) bool) {
	for number := o.batch.end - o.news; number != o.batch.end; number++ {
		if record, seen := o.batch.at(number); !yield(Input{number, record, seen}) {
			return
		}
	}
}

// Snapshot notes the header of a packet from the feed.
func (o *Observer) Snapshot(packet []byte) {
	var (
		in bitstream.Reader
		h  snapshotHeader
	)
	in.Reset(packet)
	if h.code(coder{r: &in}); in.Err() != nil {
		return
	}
	o.snapshot, o.tick = true, h.tick
	// The feed may be a little ahead, with inputs that came by another path.
	if gain, waiting := uint32(uint16(h.applied-o.applied)), o.newest-o.applied; h.hasApplied && gain <= waiting+MaxInputs {
		o.applied += min(gain, waiting)
	}
}

// Mark notes a place among the replies. The feed must have had the last mark for EscortTicks by the time that it has this one.
func (o *Observer) Mark() { o.owed, o.marked, o.snapshot = o.marked, o.newest, false }

// Served judges a feed that has answered the last mark at a tick. It must have
// sent that tick's snapshot, and applied the inputs from before the previous mark.
func (o *Observer) Served(tick uint32) bool {
	return o.snapshot && (tick-o.tick)%(1<<shortTickBits) == 0 && !before(o.applied, o.owed)
}
