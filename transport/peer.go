package transport

import "context"

// Limits on what two connectors may say to each other in one [Meeting].
const (
	// MaxSignal is the largest signal, in bytes.
	MaxSignal = 2 << 10

	// MaxSignals is how many signals each end may send.
	MaxSignals = 16
)

// Connector opens direct links between stations. transport/direct and
// transport/browser each have one for WebRTC, and a game may supply its own.
//
// A connector answers for its links' encryption, and for who is at the other
// end. Signals are its means: the node vouches for who sent each.
type Connector interface {
	// Connect is called on both stations at about the same time, and for several
	// meetings at once. The context bounds the attempt, not the link. After an
	// error the stations stay on the relay, and meet again later.
	Connect(ctx context.Context, m Meeting) (PeerLink, error)
}

// Meeting is one attempt by two stations to open a direct link.
type Meeting struct {
	// First is set at exactly one of the two ends.
	First bool

	// Signal sends a message, through the node, to the other end's Signals. It
	// does not block. Signals arrive in order, unless the node loses them.
	Signal  func(data []byte)
	Signals <-chan []byte
}

// PeerLink is an open direct link. It carries only datagrams, of up to
// [MaxDatagram] bytes. Send and Close are safe from any goroutine.
type PeerLink interface {
	// Send queues a datagram or drops it, and never blocks. The link keeps the data.
	Send(data []byte)

	// Receive blocks until a datagram arrives or the link closes. The caller
	// owns the data. Only one goroutine may call it.
	Receive() ([]byte, error)

	// Close ends the link, and any call of Receive.
	Close() error
}

// Compressor shrinks the packets between two stations, relayed or direct. It is
// used only if both have one of the same name. Packets may be lost or reordered,
// so each must stand alone. One station never calls it from two goroutines at once.
type Compressor interface {
	// Name identifies the format, with its version and any dictionary, in 1 to 128 bytes.
	Name() string

	// Compress appends a packet's compressed form to dst. If that is no shorter,
	// the packet is sent as it was.
	Compress(dst, packet []byte) []byte

	// Decompress appends the original packet to dst. The data is from another
	// player: refuse any that is malformed, or would come to more than limit bytes.
	Decompress(dst, data []byte, limit int) ([]byte, error)
}
