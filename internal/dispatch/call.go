package dispatch

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/orrery/orrery/actor"
)

const (
	// CallerKind is the runtime's port for answers. A message from there that is lost is answered with an error.
	CallerKind = "$caller"

	// requestKind is the sender that an actor sees for a call with an ID, which
	// is the key. It stays the same whoever tries again, and wherever the actor moves.
	requestKind = "$request"
)

// Call is one attempt at an [actor.Request].
type Call struct {
	ID       string
	Message  any
	Deadline time.Time // after which it is not delivered; zero for never
}

// Attempts is the course of a request, for a runtime to follow by its own clock.
type Attempts struct {
	to      actor.ID
	request actor.Request
	made    int
	failure error // the latest that another attempt might not meet
}

// NewAttempts checks a request.
func NewAttempts(to actor.ID, r actor.Request) (*Attempts, error) {
	switch {
	case len(r.ID) > MaxName:
		return nil, fmt.Errorf("calling %s: the request's ID has %d bytes; the limit is %d", to, len(r.ID), MaxName)
	case r.Retries < 0 || r.Retries > MaxRetries:
		return nil, fmt.Errorf("calling %s: Retries is %d, and must be from 0 to %d", to, r.Retries, MaxRetries)
	case r.Timeout <= 0:
		return nil, fmt.Errorf("calling %s: the request needs a Timeout", to)
	}
	return &Attempts{to: to, request: r}, nil
}

// Next returns an attempt, and how long to wait for an answer before calling
// Next again. When none is left it returns why the request has failed.
func (a *Attempts) Next(now time.Time) (Call, time.Duration, error) {
	if a.made > a.request.Retries {
		return Call{}, 0, a.Fail(context.DeadlineExceeded)
	}
	a.made++
	wait := a.request.Timeout
	if a.made <= a.request.Retries {
		wait += Backoff(a.made)
	}
	return Call{ID: a.request.ID, Message: a.request.Message, Deadline: now.Add(a.request.Timeout)}, wait, nil
}

// Answer takes what came back. The request is not done if another attempt may do better.
func (a *Attempts) Answer(message any) (answer any, done bool, err error) {
	err, failed := message.(error)
	if !failed {
		return message, true, nil
	}
	passing := errors.Is(err, actor.ErrMailboxFull) || errors.Is(err, actor.ErrFault) || errors.Is(err, actor.ErrUnreachable)
	if passing && a.made <= a.request.Retries {
		a.failure = err
		return nil, false, nil
	}
	return nil, true, fmt.Errorf("calling %s: %w", a.to, err)
}

// Fail returns the error for a request that ends unanswered.
func (a *Attempts) Fail(cause error) error {
	if a.failure != nil {
		return fmt.Errorf("calling %s: %w, and earlier: %w", a.to, cause, a.failure)
	}
	return fmt.Errorf("calling %s: %w", a.to, cause)
}

// refuse tells a caller why there will be no answer. Other senders expect losses.
func (c *Core) refuse(from, to actor.ID, cause error) {
	if from.Kind == CallerKind {
		c.config.Route(to, from, cause)
	}
}

// refuseCallers spares them the wait for an actor that could not start. Other mail is kept for its next try.
func (c *Core) refuseCallers(a *activation, err error) {
	for _, l := range c.takeMail(a) {
		if c.refuse(l.from, a.id, faultOf(err)); l.from.Kind != CallerKind {
			a.mailbox = append(a.mailbox, l)
			c.queued++
		}
	}
}

// faultOf leaves out a panic's stack, which is for the log.
func faultOf(err error) error {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return fmt.Errorf("%w: %s", actor.ErrFault, line)
}

func (c *Core) receiveCall(a *activation, caller actor.ID, call Call) {
	switch {
	case !call.Deadline.IsZero() && c.now.After(call.Deadline):
		return
	case call.ID == "":
		c.turnFor(a, caller, caller, call.Message)
		return
	}
	l := a.openLedger()
	r := l.receipts[call.ID]
	if r == nil {
		l.record(note{Entry: received, Name: call.ID})
		l.receipts[call.ID].caller = caller
		c.turnFor(a, caller, actor.ID{Kind: requestKind, Key: call.ID}, call.Message)
		return
	}
	r.caller, a.lastTurn = caller, c.clock
	if r.answered {
		answer, err := c.codec.Decode(r.answer)
		if err != nil {
			answer = fmt.Errorf("the request was carried out, but its answer cannot be read: %w", err)
		}
		c.send(a, []actor.Envelope{{To: caller, Message: answer}})
	}
}

// keepAnswers notes each answer to a request, and addresses it to whoever asked last.
func (c *Core) keepAnswers(l *ledger, effects *actor.Effects) error {
	kept := effects.Messages[:0]
	for _, m := range effects.Messages {
		if m.To.Kind == requestKind {
			r := l.receipts[m.To.Key]
			if r == nil || r.answered {
				continue
			}
			answer, err := c.codec.Append(nil, m.Message)
			if err != nil {
				return fmt.Errorf("answering a request: %w: list it in the kind's Messages", err)
			}
			if len(answer) > MaxAnswer {
				return fmt.Errorf("answering a request with %d bytes; the limit is %d", len(answer), MaxAnswer)
			}
			l.record(note{Entry: answered, Name: m.To.Key, Data: answer})
			m.To = r.caller
		}
		if !m.To.IsZero() {
			kept = append(kept, m)
		}
	}
	effects.Messages = kept
	return nil
}
