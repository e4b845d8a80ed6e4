package framed

import "sync"

// maxBatch is how many bytes of small frames go out in one write.
const maxBatch = 32 << 10

// buffers hold queued frames, so that an idle link holds none.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// lane is a queue of frames that go out in order. Its link's mutex guards it.
type lane struct {
	link    *Link
	write   func(frames []byte) error
	run     func() // drain, bound once so that starting it allocates nothing
	queue   *[]byte
	backlog int // bytes queued or being written
	running bool
}

func (q *lane) init(l *Link, write func([]byte) error) {
	q.link, q.write, q.run = l, write, q.drain
}

func (q *lane) isStream() bool { return q == &q.link.stream }

func (q *lane) push(f frame) {
	if q.queue == nil {
		q.queue = buffers.Get().(*[]byte)
	}
	*q.queue = f.appendTo(*q.queue)
	q.backlog += f.size()
	if q.isStream() {
		q.link.quiet = 0
	}
	q.wake()
}

func (q *lane) wake() {
	if !q.running {
		q.running = true
		go q.run()
	}
}

// drain writes until the queue is empty. After Close, the stream's lane goes
// on to say goodbye.
func (q *lane) drain() {
	l := q.link
	l.mu.Lock()
	for q.queue != nil && !l.ended {
		buffer := q.queue
		q.queue = nil
		q.writeAll(*buffer)
		if cap(*buffer) <= maxBatch {
			*buffer = (*buffer)[:0]
			buffers.Put(buffer)
		}
	}
	q.running = false
	leaving := q.isStream() && l.closed.Load() && !l.ended
	l.mu.Unlock()

	if leaving {
		l.carrier.finish()
		_ = l.end(nil)
	}
}

// writeAll is called with the mutex held, and lets go of it during each write.
func (q *lane) writeAll(frames []byte) {
	l := q.link
	for len(frames) > 0 && !l.ended {
		l.mu.Unlock()
		n := batchSize(frames)
		err := q.write(frames[:n])
		l.mu.Lock()
		frames = frames[n:]
		q.backlog -= n
		if err != nil {
			l.endLocked(err)
		}
	}
}

// batchSize measures the whole frames that fit in maxBatch, or the first alone.
func batchSize(frames []byte) int {
	if len(frames) <= maxBatch {
		return len(frames)
	}
	n := 0
	for n < len(frames) {
		_, length, _ := parseHeader(frames[n:]) // push wrote it
		next := n + headerSize + length
		if n > 0 && next > maxBatch {
			break
		}
		n = next
	}
	return n
}
