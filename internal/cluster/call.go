package cluster

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/dispatch"
)

const (
	// CallTimeout is how long a call waits if its context has no deadline.
	CallTimeout = 10 * time.Second

	// MaxCallers is how many calls and observers a node may have at once.
	MaxCallers = 1 << 16

	// MaxNotices is how many may wait for a slow observer. Past that it starts afresh.
	MaxNotices = 64
)

var errTooManyCallers = fmt.Errorf("%w: the node has %d calls and observers", actor.ErrMailboxFull, MaxCallers)

// callers is the port by which answers and notices reach the goroutines that wait for them.
type callers struct {
	mu      sync.Mutex
	count   uint64
	waiting map[string]*caller
}

type caller struct {
	id     actor.ID
	inbox  chan any
	behind atomic.Bool // its inbox has overflowed
}

func (c *callers) open(node string, room int) (*caller, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waiting) >= MaxCallers {
		return nil, errTooManyCallers
	}
	c.count++
	one := &caller{id: actor.ID{Kind: dispatch.CallerKind, Key: node + strconv.FormatUint(c.count, 36)}, inbox: make(chan any, room)}
	c.waiting[one.id.Key] = one
	return one, nil
}

func (c *callers) close(one *caller) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.waiting, one.id.Key)
}

func (c *callers) port(_, to actor.ID, message any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if one := c.waiting[to.Key]; one != nil {
		select {
		case one.inbox <- message:
		default:
			one.behind.Store(true)
		}
	}
}

// Call gives an actor a message, once, and returns what it first sends back.
func (n *Node) Call(ctx context.Context, to actor.ID, message any) (any, error) {
	timeout := CallTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = max(time.Until(deadline), 1)
	}
	return n.Request(ctx, to, actor.Request{Message: message, Timeout: timeout})
}

// Request makes a request's attempts until one is answered.
func (n *Node) Request(ctx context.Context, to actor.ID, request actor.Request) (any, error) {
	attempts, err := dispatch.NewAttempts(to, request)
	if err != nil {
		return nil, err
	}
	one, err := n.callers.open(n.options.Name, 2) // room for an answer behind an earlier attempt's error
	if err != nil {
		return nil, attempts.Fail(err)
	}
	defer n.callers.close(one)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		select {
		case <-timer.C:
			call, wait, err := attempts.Next(time.Now())
			if err != nil {
				return nil, err
			}
			timer.Reset(wait)
			if deadline, ok := ctx.Deadline(); ok && deadline.Before(call.Deadline) {
				call.Deadline = deadline
			}
			if err := n.ask(one, to, call); err != nil {
				n.callers.port(to, one.id, err)
			}
		case message := <-one.inbox:
			if answer, done, err := attempts.Answer(message); done {
				return answer, err
			}
		case <-n.ctx.Done():
			return nil, attempts.Fail(ErrClosed)
		case <-ctx.Done():
		}
	}
	return nil, attempts.Fail(ctx.Err())
}

func (n *Node) ask(one *caller, to actor.ID, message any) error {
	if n.rules[to.Kind].port != nil {
		return actor.ErrUnknownKind
	}
	return n.route(one.id, to, message, true)
}

// Observe yields an actor's notices until the context ends. It goes on after
// an error, unless that is of an unknown kind or a closed node.
func (n *Node) Observe(ctx context.Context, id actor.ID) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) {
		if err := n.observe(ctx, id, yield); err != nil {
			yield(nil, fmt.Errorf("observing %s: %w", id, err))
		}
	}
}

func (n *Node) observe(ctx context.Context, id actor.ID, yield func(any, error) bool) error {
	one, err := n.callers.open(n.options.Name, MaxNotices)
	if err != nil {
		return err
	}
	defer n.callers.close(one)
	defer n.ask(one, id, actor.Unobserve{}) //nolint:errcheck // The actor forgets it in time anyway.
	renewal := time.NewTimer(0)
	defer renewal.Stop()
	for {
		select {
		case <-renewal.C:
			renewal.Reset(dispatch.ObserveEvery)
			if one.behind.Swap(false) {
				_ = n.ask(one, id, actor.Unobserve{}) // so that it is told how things stand
			}
			if err := n.ask(one, id, actor.Observe{}); errors.Is(err, actor.ErrUnknownKind) || errors.Is(err, ErrClosed) {
				return err
			}
		case message := <-one.inbox:
			err, failed := message.(error)
			if failed {
				message, err = nil, fmt.Errorf("observing %s: %w", id, err)
			}
			if !yield(message, err) {
				return nil
			}
		case <-n.ctx.Done():
			return ErrClosed
		case <-ctx.Done():
			return nil
		}
	}
}
