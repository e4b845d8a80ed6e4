package audits

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/schema"
)

// Limits on the replays that wait on one node. An auditor that finds no room asks again.
const (
	MaxQueued        = 256
	MaxQueuedBytes   = 64 << 20
	MaxQueuedForHost = 16

	// After a replay that is stopped, or takes more CPU time than CostlyReplay, its
	// host's others go last for CostlyFor. So evidence that is made to spin delays little else.
	CostlyReplay = time.Second
	CostlyFor    = 10 * time.Minute
)

var errNoRoom = errors.New("too many replays are waiting")

// rank orders jobs, lowest first.
type rank uint8

const (
	watched  rank = iota // an operator is waiting
	valuable             // a reward may be
	sampled
	costly
)

type jobID struct {
	asker  actor.ID
	number uint64
}

type job struct {
	id       jobID
	host     schema.Player // zero for an operator's
	rank     rank
	task     task
	evidence []byte

	// done is called once, unless the job is a repeat or the node closes. It must not block.
	done func(answer []byte, err error)
}

// queue holds jobs by rank, and then in the order in which they came.
type queue struct {
	now   func() time.Time
	ready chan struct{} // holds a token for each call of take that will find a job

	mu      sync.Mutex
	waiting []*job
	held    map[jobID]bool // waiting or running
	costly  map[schema.Player]time.Time
	refused int64
}

func newQueue(now func() time.Time) *queue {
	return &queue{now: now, ready: make(chan struct{}, MaxQueued), held: map[jobID]bool{}, costly: map[schema.Player]time.Time{}}
}

// add takes a job that is not a repeat. If there is no room, the last in line is refused, which may be this one.
func (q *queue) add(j *job) {
	if last := q.insert(j); last != nil {
		last.done(nil, errNoRoom)
	}
}

func (q *queue) insert(j *job) (refused *job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.held[j.id] {
		return nil
	}
	size, ofHost := len(j.evidence), 0
	for _, other := range q.waiting {
		if size += len(other.evidence); other.host == j.host {
			ofHost++
		}
	}
	if q.now().Before(q.costly[j.host]) {
		j.rank = costly
	}
	switch n := len(q.waiting); {
	case ofHost < MaxQueuedForHost && n < MaxQueued && size <= MaxQueuedBytes:
		q.ready <- struct{}{} // which has room, as it never holds more tokens than there are jobs
	case ofHost < MaxQueuedForHost && n > 0 && j.rank < q.waiting[n-1].rank && size-len(q.waiting[n-1].evidence) <= MaxQueuedBytes:
		refused, q.waiting = q.waiting[n-1], q.waiting[:n-1]
		delete(q.held, refused.id)
		q.refused++
	default:
		q.refused++
		return j
	}
	q.waiting, q.held[j.id] = append(q.waiting, j), true
	q.sort()
	return refused
}

func (q *queue) sort() {
	slices.SortStableFunc(q.waiting, func(a, b *job) int { return cmp.Compare(a.rank, b.rank) })
}

// take is for whoever has a token from ready.
func (q *queue) take() *job {
	q.mu.Lock()
	defer q.mu.Unlock()
	j := q.waiting[0]
	q.waiting = slices.Delete(q.waiting, 0, 1)
	return j
}

func (q *queue) finish(j *job, wasCostly bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if delete(q.held, j.id); !wasCostly || j.host == 0 {
		return
	}
	now := q.now()
	maps.DeleteFunc(q.costly, func(_ schema.Player, until time.Time) bool { return !now.Before(until) })
	q.costly[j.host] = now.Add(CostlyFor)
	for _, other := range q.waiting {
		if other.host == j.host {
			other.rank = costly
		}
	}
	q.sort()
}

func (q *queue) stats() (held, refused int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return int64(len(q.held)), q.refused
}
