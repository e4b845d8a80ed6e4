package feed

import (
	"bytes"
	"fmt"
	"iter"

	"github.com/orrery/orrery/internal/bitstream"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/schema"
)

// Input is one tick of a player's controls.
type Input struct {
	Number uint32

	// Record belongs to the Inputs, and lasts until MaxInputs more are added.
	Record []byte

	// Seen is the tick that was on the player's screen.
	Seen uint32
}

// Inputs numbers a station's own inputs, and keeps the last [MaxInputs].
type Inputs struct {
	ring
	codec inputCodec
}

// NewInputs returns a list whose first input will have the number first.
// The table is nil for a game with no input.
func NewInputs(table *schema.Table, first uint32) *Inputs {
	in := &Inputs{codec: newInputCodec(table)}
	in.ring = newRing(len(in.codec.defaults))
	in.first, in.end = first, first
	return in
}

// Add copies the next input. It keeps what the host will read, so that prediction
// agrees with the host: values are rounded, and local fields have their defaults.
func (in *Inputs) Add(record []byte, seen uint32) {
	in.push(in.codec.defaults, seen)
	if in.codec.Codec == nil {
		return
	}
	kept, _ := in.at(in.Newest())
	for i := range in.codec.Fields {
		if f := &in.codec.Fields[i]; !f.Local {
			copy(kept[f.Offset:], record[f.Offset:f.Item(max(f.Cap, 1))])
		}
	}
	in.codec.Round(kept)
}

// Newest returns the number of the last input added. Before any, it is one less than the first's.
func (in *Inputs) Newest() uint32 { return in.end - 1 }

// After yields the inputs that are still kept and come after number n, oldest first.
func (in *Inputs) After(n uint32) iter.Seq[Input] {
	return func(yield func(Input) bool) {
		for number := in.end - in.countAfter(n); number != in.end; number++ {
			if record, seen := in.at(number); !yield(Input{number, record, seen}) {
				return
			}
		}
	}
}

func (in *Inputs) countAfter(n uint32) uint32 {
	return uint32(min(max(int(int32(in.Newest()-n)), 0), in.len()))
}

// ring holds the inputs numbered from first up to end.
type ring struct {
	first, end uint32
	size       int
	records    []byte
	seen       [MaxInputs]uint32
}

func newRing(size int) ring { return ring{size: size, records: make([]byte, MaxInputs*size)} }

func (r *ring) len() int { return int(r.end - r.first) }

func (r *ring) at(number uint32) (record []byte, seen uint32) {
	i := int(number % MaxInputs)
	return r.records[i*r.size : (i+1)*r.size : (i+1)*r.size], r.seen[i]
}

// push adds a copy of an input, in place of the oldest if need be.
func (r *ring) push(record []byte, seen uint32) {
	if r.len() == MaxInputs {
		r.first++
	}
	i := int(r.end % MaxInputs)
	copy(r.records[i*r.size:], record)
	r.seen[i] = seen
	r.end++
}

// inputCodec packs a run of inputs, each against the one before.
type inputCodec struct {
	*pack.Codec // nil for a game with no input
	defaults    []byte
}

func newInputCodec(table *schema.Table) inputCodec {
	if table == nil {
		return inputCodec{}
	}
	c := inputCodec{pack.Of(table), table.New()}
	c.Round(c.defaults)
	return c
}

// write writes the newest count inputs of a ring.
func (c *inputCodec) write(w *bitstream.Writer, from *ring, count uint32) {
	last, lastSeen := c.defaults, uint32(0)
	for number := from.end - count; number != from.end; number++ {
		record, seen := from.at(number)
		w.WriteVarint(int64(int32(seen - lastSeen - 1)))
		changed := !bytes.Equal(record, last)
		if w.WriteBool(changed); changed {
			c.WriteDelta(w, record, last)
		}
		last, lastSeen = record, seen
	}
}

// readReply returns a reply's header, and puts its inputs in a ring.
func (c *inputCodec) readReply(packet []byte, into *ring) (header replyHeader, err error) {
	if len(packet) > MaxReplySize {
		return header, fmt.Errorf("a peer's reply has %d bytes, and the limit is %d", len(packet), MaxReplySize)
	}
	var in bitstream.Reader
	in.Reset(packet)
	header.code(coder{r: &in})
	c.read(&in, into, &header)
	if err := in.Finish(); err != nil {
		return header, fmt.Errorf("a peer's reply: %w", err)
	}
	return header, nil
}

// read replaces the inputs of a ring with those that a reply announces.
func (c *inputCodec) read(r *bitstream.Reader, into *ring, h *replyHeader) {
	if h.count > MaxInputs {
		r.Fail(errInputs)
		return
	}
	into.first = h.newest + 1 - h.count
	into.end = into.first
	last, seen := c.defaults, uint32(0)
	for range h.count {
		seen += 1 + uint32(r.ReadVarint())
		into.push(last, seen)
		last, _ = into.at(into.end - 1)
		if r.ReadBool() && c.Codec != nil && c.ReadDelta(r, last, last) != nil {
			return
		}
	}
}
