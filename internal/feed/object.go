package feed

import "slices"

const (
	// historyDepth is how many states of an object each end remembers. A mirror
	// receives no more than its feed sends, so it has any that the feed still has.
	historyDepth = 32

	// maxSpares is how many removed objects of a class are kept for their memory.
	maxSpares = 128
)

// A stamp says which packet carried a state.
type stamp struct{ seq, tick uint32 }

// history is a ring of the latest states of one object, oldest first.
type history struct {
	stamps    []stamp // its length is a power of two
	words     []uint64
	stride    int
	head, len int
}

func (h *history) slot(i int) int { return (h.head + i) & (len(h.stamps) - 1) }

func (h *history) stamp(i int) stamp { return h.stamps[h.slot(i)] }

func (h *history) state(i int) state {
	at := h.slot(i) * h.stride
	return h.words[at : at+h.stride]
}

// find returns the index of the state that a packet carried, or -1.
func (h *history) find(seq uint32) int {
	for i := range h.len {
		if h.stamp(i).seq == seq {
			return i
		}
	}
	return -1
}

// drop forgets the oldest n states.
func (h *history) drop(n int) { h.head, h.len = h.slot(n), h.len-n }

func (h *history) push(at stamp, s state) {
	if h.len == historyDepth {
		h.drop(1)
	} else if h.len == len(h.stamps) {
		h.grow()
	}
	h.stamps[h.slot(h.len)] = at
	copy(h.state(h.len), s)
	h.len++
}

func (h *history) grow() {
	size := max(2*h.len, 1)
	stamps, words := make([]stamp, size), make([]uint64, size*h.stride)
	for i := range h.len {
		stamps[i] = h.stamp(i)
		copy(words[i*h.stride:], h.state(i))
	}
	h.stamps, h.words, h.head = stamps, words, 0
}

// object is what both ends know of a replicated object.
type object struct {
	id      uint32
	class   *class
	history history
}

// stock makes the objects of one end, of type T, and holds them to the limits.
type stock[T any] struct {
	layout        Layout
	shelves       map[int]*shelf[T] // by class index; a peer meets few of a large schema's classes
	count, weight int
}

type shelf[T any] struct {
	class  *class
	spares []*T
}

func (s *stock[T]) shelf(index int) *shelf[T] {
	if s.shelves[index] == nil {
		if s.shelves == nil {
			s.shelves = map[int]*shelf[T]{}
		}
		s.shelves[index] = &shelf[T]{class: newClass(s.layout, index)}
	}
	return s.shelves[index]
}

// take returns a new T, or one that was released with the same class.
func (s *stock[T]) take(c *class) *T {
	s.count, s.weight = s.count+1, s.weight+c.weight
	shelf := s.shelf(c.index)
	n := len(shelf.spares)
	if n == 0 {
		return new(T)
	}
	spare := shelf.spares[n-1]
	shelf.spares = slices.Delete(shelf.spares, n-1, n)
	return spare
}

func (s *stock[T]) release(c *class, o *T) {
	s.count, s.weight = s.count-1, s.weight-c.weight
	if shelf := s.shelf(c.index); len(shelf.spares) < maxSpares {
		shelf.spares = append(shelf.spares, o)
	}
}

// reset makes o a new object, in the memory of the last.
func (o *object) reset(id uint32, c *class) {
	o.id, o.class, o.history.stride, o.history.len = id, c, c.words, 0
}

func withinLimits(count, weight int) bool { return count <= MaxObjects && weight <= MaxWorldSize }
