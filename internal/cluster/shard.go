package cluster

import (
	"context"
	cryptorand "crypto/rand"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/dispatch"
)

// burst is how many messages a shard delivers before it looks at the clock and the store again.
const burst = 128

type delivery struct {
	from, to actor.ID
	message  any
}

// shard is a core, and the goroutine that alone may call it.
type shard struct {
	node *Node
	mail chan struct{} // signalled when there is something to deliver

	// tasks run on the shard, for the committer and the claim in flight.
	tasks chan func()

	mu      sync.Mutex
	inbox   []delivery
	busy    bool // counted in node.busy
	closing bool
	refused uint64
	stats   dispatch.Stats

	// The rest belongs to the goroutine.
	core      *dispatch.Core
	now       time.Time
	batch     []delivery // the last inbox taken
	delivered int        // how much of it is done
	announced bool       // the committer knows that there are writes
	timer     *time.Timer
	deadline  time.Time // the timer's, or zero
}

func newShard(n *Node) (*shard, error) {
	var seed [32]byte
	cryptorand.Read(seed[:])
	s := &shard{node: n, mail: make(chan struct{}, 1), tasks: make(chan func(), 2), timer: time.NewTimer(0)}
	var err error
	s.core, err = dispatch.New(time.Now(), dispatch.Config{
		Kinds: n.options.Kinds, Ports: n.options.Ports, Log: n.options.Log,
		Rand: rand.New(rand.NewChaCha8(seed)), Route: s.route,
	})
	return s, err
}

// route carries an actor's message. A port needs no shard of its own, which saves a hand-off.
func (s *shard) route(from, to actor.ID, message any) {
	if s.node.options.Ports[to.Kind] != nil {
		s.core.Deliver(s.now, from, to, message)
		return
	}
	_ = s.node.shardOf(to).post(delivery{from, to, message}, false) // A refusal is counted, and actors expect losses.
}

// post queues a message from any goroutine. While the node closes, only actors may still send.
func (s *shard) post(d delivery, outside bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case outside && s.closing:
		return ErrClosed
	case len(s.inbox) >= MaxInbox:
		s.refused++
		return ErrOverloaded
	}
	s.inbox = append(s.inbox, d)
	if len(s.inbox) == 1 {
		s.setBusy(true)
		signal(s.mail)
	}
	return nil
}

// setBusy needs s.mu. Once the node is closing, only a busy shard can make
// another busy, so when none is, all is done.
func (s *shard) setBusy(busy bool) {
	switch {
	case busy == s.busy:
	case busy:
		s.node.busy.Add(1)
	case s.node.busy.Add(-1) == 0:
		signal(s.node.settled)
	}
	s.busy = busy
}

func (s *shard) run() {
	defer s.timer.Stop()
	for {
		var task func()
		select {
		case task = <-s.tasks:
		case <-s.mail:
		case <-s.timer.C:
			s.deadline = time.Time{}
		case <-s.node.ctx.Done():
			return
		}
		closing := s.begin()
		s.now = time.Now()
		if task != nil {
			task()
		}
		s.deliver()
		if !closing {
			s.advance()
		}
		s.callStore()
		s.end()
	}
}

// begin takes the whole inbox at once, if the last is done.
func (s *shard) begin() (closing bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setBusy(true)
	if s.delivered == len(s.batch) {
		s.batch, s.inbox, s.delivered = s.inbox, s.batch[:0], 0
	}
	return s.closing
}

func (s *shard) deliver() {
	next := s.batch[s.delivered:min(s.delivered+burst, len(s.batch))]
	for _, d := range next {
		s.core.Deliver(s.now, d.from, d.to, d.message)
	}
	clear(next)
	s.delivered += len(next)
}

func (s *shard) advance() {
	s.core.Advance(s.now)
	if at, ok := s.core.NextDeadline(); ok && (s.deadline.IsZero() || at.Before(s.deadline)) {
		s.deadline = at
		s.timer.Reset(time.Until(at))
	}
}

func (s *shard) callStore() {
	if ids := s.core.TakeClaims(); ids != nil {
		s.node.workers.Go(func() { s.claim(ids) })
	}
	if !s.announced && s.core.HasWrites() {
		s.announced = true
		s.node.committer.ready <- s
	}
}

func (s *shard) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stats = s.core.Stats()
	if s.delivered < len(s.batch) || len(s.inbox) > 0 {
		signal(s.mail)
	} else if s.core.Settled() {
		s.setBusy(false)
	}
}

// claim runs on a goroutine of its own, so that loading journals delays neither turns nor commits.
func (s *shard) claim(ids []actor.ID) {
	var claims []dispatch.Claim
	if s.node.persist(func(ctx context.Context) (err error) {
		claims, err = s.node.options.Store.Claim(ctx, s.node.id, ids)
		return err
	}) {
		s.do(func() { s.core.Claimed(s.now, claims) })
	}
}

// do has the shard run a task soon, unless the node closes first.
func (s *shard) do(task func()) {
	select {
	case s.tasks <- task:
	case <-s.node.ctx.Done():
	}
}
