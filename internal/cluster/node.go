// Package cluster runs actors for real: on every core, by the wall clock, with
// their journals in a store. It runs one node.
//
// Each actor belongs to a shard, which is a dispatch core on a goroutine. One
// committer gathers all the shards' writes into each transaction. The package
// imports actor, dispatch and store.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"log/slog"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/dispatch"
	"github.com/orrery/orrery/internal/store"
)

const (
	// MaxInbox is how many messages may wait for a shard. More are refused.
	MaxInbox = 1 << 16

	// MaxLinger is the longest that a busy node lets writes gather between commits.
	MaxLinger = 20 * time.Millisecond

	// MaxStoreRetry is the longest wait before a failing store is tried again.
	MaxStoreRetry = 2 * time.Second

	// CloseTimeout is how long Close waits for work in hand.
	CloseTimeout = 5 * time.Second
)

// Errors that Send returns, perhaps wrapped.
var (
	ErrClosed      = errors.New("the node is closed")
	ErrOverloaded  = errors.New("the node is overloaded")
	ErrUnknownKind = errors.New("no such kind of actor")
)

// Store is what a node needs of a database; see package store. A Commit that
// returns an error is repeated, with the same serial.
type Store interface {
	Join(context.Context, store.Member, time.Duration) (store.NodeID, error)
	Orphans(ctx context.Context, limit int) ([]actor.ID, error)
	Claim(context.Context, store.NodeID, []actor.ID) ([]dispatch.Claim, error)
	Commit(ctx context.Context, node store.NodeID, serial int64, writes []*dispatch.Write) error
	Compact(context.Context) error
}

// Port takes messages out of the actor world. It is called on the sending
// actor's shard, so from several goroutines at once, and must not block.
type Port = dispatch.Port

// Options describes a [Node].
type Options struct {
	Store Store
	Kinds []actor.Kind
	Ports map[string]Port
	Log   *slog.Logger // nil discards

	// Shards is how many actors may take turns at once; zero means one for each core.
	Shards int
}

// Node runs actors. It is safe for concurrent use.
type Node struct {
	options   Options
	id        store.NodeID
	seed      maphash.Seed
	shards    []*shard
	committer *committer

	busy    atomic.Int64  // shards with work in hand
	settled chan struct{} // signalled when that falls to none

	ctx     context.Context // ends when the node has closed
	cancel  context.CancelFunc
	workers sync.WaitGroup
	close   func() error
}

// Start starts a node, which sets about reviving the store's pinned actors.
// The context bounds only the start: the node runs until it is closed.
func Start(ctx context.Context, options Options) (*Node, error) {
	if options.Store == nil || options.Shards < 0 {
		return nil, errors.New("starting a node: Store must be set, and Shards must not be negative")
	}
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	n := &Node{options: options, seed: maphash.MakeSeed(), settled: make(chan struct{}, 1)}
	for range cmp.Or(options.Shards, runtime.GOMAXPROCS(0)) {
		s, err := newShard(n)
		if err != nil {
			return nil, err
		}
		n.shards = append(n.shards, s)
	}
	var err error
	// With no other node to expel it, it need not renew its lease.
	if n.id, err = options.Store.Join(ctx, store.Member{}, time.Minute); err != nil {
		return nil, err
	}
	pinned, err := options.Store.Orphans(ctx, math.MaxInt)
	if err != nil {
		return nil, err
	}
	for _, id := range pinned {
		n.shardOf(id).core.Revive(time.Now(), id)
	}

	n.ctx, n.cancel = context.WithCancel(context.WithoutCancel(ctx))
	n.close = sync.OnceValue(n.flushAndStop)
	n.committer = newCommitter(n)
	n.workers.Go(n.committer.run)
	for _, s := range n.shards {
		n.workers.Go(s.run)
	}
	return n, nil
}

// Send queues a message for an actor or a port, and never blocks. Success
// promises no more than an actor's own sends do.
func (n *Node) Send(from, to actor.ID, message any) error {
	s := n.shardOf(to)
	if !s.core.Knows(to.Kind) {
		return fmt.Errorf("sending to %s: %w", to, ErrUnknownKind)
	}
	return s.post(delivery{from, to, message}, true)
}

// Stats counts what the node has done, as of a moment ago.
func (n *Node) Stats() dispatch.Stats {
	var total dispatch.Stats
	for _, s := range n.shards {
		s.mu.Lock()
		total.Actors += s.stats.Actors
		total.Turns += s.stats.Turns
		total.Records += s.stats.Records
		total.Dropped += s.stats.Dropped + s.refused
		total.Fenced += s.stats.Fenced
		total.Faults += s.stats.Faults
		s.mu.Unlock()
	}
	return total
}

// Close refuses further sends and stops alarms. It then waits until the
// messages in hand, and those that they cause, are delivered and committed, or
// for CloseTimeout. Pins stay in the store, which stays open.
func (n *Node) Close() error { return n.close() }

func (n *Node) flushAndStop() error {
	defer n.workers.Wait()
	defer n.cancel()
	for _, s := range n.shards {
		s.mu.Lock()
		s.closing = true
		s.mu.Unlock()
	}
	timeout := time.After(CloseTimeout)
	for n.busy.Load() > 0 {
		select {
		case <-n.settled:
		case <-timeout:
			return fmt.Errorf("closing the node: work was unfinished after %v; none of it was acknowledged", CloseTimeout)
		}
	}
	return nil
}

func (n *Node) shardOf(id actor.ID) *shard {
	return n.shards[maphash.String(n.seed, id.Key)%uint64(len(n.shards))]
}

// persist calls the store until it succeeds, or returns false because the node has closed.
func (n *Node) persist(call func(context.Context) error) bool {
	for failures := 1; ; failures++ {
		err := call(n.ctx)
		if err == nil || n.ctx.Err() != nil {
			return err == nil
		}
		wait := min(dispatch.Backoff(failures), MaxStoreRetry)
		n.options.Log.Error("the store failed", "error", err, "attempt", failures, "retry", wait)
		if !n.sleep(wait) {
			return false
		}
	}
}

// sleep returns false if the node closes first.
func (n *Node) sleep(d time.Duration) bool {
	if d <= 0 {
		return true
	}
	select {
	case <-time.After(d):
		return true
	case <-n.ctx.Done():
		return false
	}
}

// signal wakes whoever waits on a channel of capacity 1, now or when they next look.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
