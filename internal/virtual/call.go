package virtual

import (
	"strconv"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/dispatch"
)

// Request makes a request's attempts as a real node does, and calls done once
// with how it ended, unless the node crashes first.
func (n *Node) Request(to actor.ID, request actor.Request, done func(answer any, err error)) {
	attempts, err := dispatch.NewAttempts(to, request)
	if err != nil {
		done(nil, err)
		return
	}
	caller := n.newCaller()
	finish := func(answer any, err error) {
		delete(n.callers, caller.Key)
		done(answer, err)
	}
	n.callers[caller.Key] = func(message any) {
		if answer, over, err := attempts.Answer(message); over {
			finish(answer, err)
		}
	}
	var attempt func()
	attempt = func() {
		if n.crashed || n.callers[caller.Key] == nil {
			return
		}
		call, wait, err := attempts.Next(n.clock.now)
		if err != nil {
			finish(nil, err)
			return
		}
		n.Send(caller, to, call)
		n.clock.After(wait, attempt)
	}
	attempt()
}

// Observe passes on an actor's notices until stop is called or the node crashes.
func (n *Node) Observe(id actor.ID, notice func(message any)) (stop func()) {
	caller := n.newCaller()
	n.callers[caller.Key] = notice
	var renew func()
	renew = func() {
		if !n.crashed && n.callers[caller.Key] != nil {
			n.Send(caller, id, actor.Observe{})
			n.clock.After(dispatch.ObserveEvery, renew)
		}
	}
	renew()
	return func() {
		delete(n.callers, caller.Key)
		n.Send(caller, id, actor.Unobserve{})
	}
}

func (n *Node) newCaller() actor.ID {
	return actor.ID{Kind: dispatch.CallerKind, Key: strconv.FormatUint(n.rand.Uint64(), 36)}
}

func (n *Node) answer(_, to actor.ID, message any) {
	if waiting := n.callers[to.Key]; waiting != nil {
		waiting(message)
	}
}
