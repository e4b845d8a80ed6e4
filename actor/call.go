package actor

import (
	"errors"
	"time"
)

// Errors that reach a caller in place of an answer, perhaps wrapped. An actor
// answers a call by sending to its sender, and fails it by sending an error.
var (
	ErrUnknownKind = errors.New("no such kind of actor")

	// ErrMailboxFull says that too much is waiting for the actor or its node. The message was not delivered.
	ErrMailboxFull = errors.New("the mailbox is full")

	// ErrFault says that the actor panicked or could not start. Nothing that the turn did was kept.
	ErrFault = errors.New("the actor faulted")

	// ErrUnreachable says that the message could not be taken to the actor's node.
	ErrUnreachable = errors.New("the actor is out of reach")
)

// Request is a call that is safe to try again.
type Request struct {
	// ID makes the request count once. The actor receives only the first
	// message with that ID, and the others get the same answer. A durable actor
	// commits the ID with that turn, and the answer with the turn that gives it.
	ID      string
	Message any

	// Timeout is how long each attempt waits. Up to so many Retries follow the
	// first attempt, each after a longer pause.
	Timeout time.Duration
	Retries int
}
