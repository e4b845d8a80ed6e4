package gateway

import (
	"time"

	"github.com/orrery/orrery/transport"
)

// A link's packets join their shard's queue in runs, and no more than two runs
// wait there. Past that the link is not read, so it holds up only itself.
const (
	runPackets = 32
	runBytes   = 64 << 10
)

// mark follows a run through the queue, and then comes back to the socket.
type mark struct{}

// window is how much of one link is in the queue.
type window struct {
	packets, bytes int           // in the run that is being added to
	marked         chan struct{} // holds a value while a mark is in the queue
}

// add counts a packet that has joined the queue. If that ends a run, it waits for
// the run before to be taken, and reports false if the shard has stopped.
func (w *window) add(packet transport.Packet, post func(mark) error) bool {
	if w.packets, w.bytes = w.packets+1, w.bytes+len(packet.Data); w.packets < runPackets && w.bytes < runBytes {
		return true
	}
	select {
	case w.marked <- struct{}{}:
	default: // so that a timer is made only for a wait
		select {
		case w.marked <- struct{}{}:
		case <-time.After(silentFor):
			return false
		}
	}
	if post(mark{}) == nil {
		w.packets, w.bytes = 0, 0
	} else {
		w.taken()
	}
	return true
}

func (w *window) taken() { <-w.marked }
