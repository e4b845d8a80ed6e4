package match

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/orrery/orrery/internal/wire"
)

// Limits on a snapshot, in bytes.
const (
	MaxState    = 16 << 20
	MaxSnapshot = 768 << 10 // compressed
	maxPart     = 64 << 10
)

// Sum returns the checksum of a tick's image: its row, as a tape's first entry, and then the game's saved state.
func Sum(image []byte) uint64 { return xxh3.Hash(image) }

// Snapshot is a compressed image, or a part of one. That of tick zero is empty, since every peer can make it.
type Snapshot struct {
	Tick uint32
	Sum  uint64

	// Want is the request that it answers. With none, it is a donor's, or is evidence of a desync.
	Want uint32

	// Offset is where the next tick begins on the tape.
	Offset uint32

	// Data is from At, of Size in all.
	At, Size uint32
	Data     []byte
}

func (*Snapshot) kind() byte { return SnapshotKind }

func (m *Snapshot) stream(s *wire.Stream) {
	wire.Uint(s, &m.Tick)
	wire.Uint(s, &m.Sum)
	for _, n := range []*uint32{&m.Want, &m.Offset, &m.At, &m.Size} {
		wire.Uint(s, n)
	}
	s.Bytes(&m.Data, maxPart)
}

// Compress returns the snapshot of an image.
func Compress(tick uint32, image []byte) (Snapshot, error) {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.BestSpeed) // the level is valid, and a buffer takes any write
	_, _ = w.Write(image)
	_ = w.Close()
	if len(image) > MaxState || packed.Len() > MaxSnapshot {
		return Snapshot{}, fmt.Errorf("the state has %d bytes, and %d when compressed: the limits are %d and %d", len(image), packed.Len(), MaxState, MaxSnapshot)
	}
	return Snapshot{Tick: tick, Sum: Sum(image), Data: packed.Bytes()}, nil
}

// Image undoes Compress, and reports whether the image has the snapshot's checksum.
func (m *Snapshot) Image() ([]byte, bool) {
	image, err := io.ReadAll(m.inflate())
	return image, err == nil && Sum(image) == m.Sum
}

// Measure is Image without the memory. The size is how much it inflated, sound or not.
func (m *Snapshot) Measure() (size int64, sound bool) {
	hash := xxh3.New()
	size, err := io.Copy(hash, m.inflate())
	return size, err == nil && hash.Sum64() == m.Sum
}

func (m *Snapshot) inflate() io.Reader {
	return io.LimitReader(flate.NewReader(bytes.NewReader(m.Data)), MaxState)
}

// Parts yields a whole snapshot in pieces that a link will take.
func (m Snapshot) Parts(yield func(Message) bool) {
	whole := m.Data
	m.Size = uint32(len(whole))
	for at := 0; at == 0 || at < len(whole); at += maxPart {
		m.At, m.Data = uint32(at), whole[at:min(at+maxPart, len(whole))]
		if !yield(&m) {
			return
		}
	}
}

// Gather adds a part to m, and reports whether that makes it whole.
func (m *Snapshot) Gather(part *Snapshot) bool {
	if part.At == 0 {
		*m = *part
		m.Data = nil
	}
	if part.Tick != m.Tick || part.Size != m.Size || int(part.At) != len(m.Data) || len(m.Data)+len(part.Data) > MaxSnapshot {
		return false
	}
	m.Data = append(m.Data, part.Data...)
	return len(m.Data) == int(m.Size)
}
