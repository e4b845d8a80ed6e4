package server

import (
	"context"
	"fmt"
	"iter"
	"net/http"

	"github.com/orrery/orrery/actor"
)

// Handle adds an HTTP route beside the node's own, as [http.ServeMux.Handle]
// does, and panics as it does if the pattern is taken. Anyone who can reach the
// node can reach the route.
func (s *Server) Handle(pattern string, handler http.Handler) { s.node.Handle(pattern, handler) }

// Send gives a message from nobody to an actor of one of [Config.Kinds], on
// whichever node it is. It does not wait, so the message may yet be lost.
func (s *Server) Send(to actor.ID, message any) error {
	if err := s.check(to, message); err != nil {
		return err
	}
	return s.node.Actors().Send(actor.ID{}, to, message)
}

// Call gives an actor a message, and returns the first that it sends back. If
// that is an error, Call fails with it; see package actor for the other errors.
// It waits for the context's deadline, or for 10 seconds if there is none.
//
// A call that times out may or may not have been carried out. Use
// [Server.Request] for one that must be.
func (s *Server) Call(ctx context.Context, to actor.ID, message any) (answer any, err error) {
	if err := s.check(to, message); err != nil {
		return nil, err
	}
	return s.node.Actors().Call(ctx, to, message)
}

// Request is a call that tries again after a timeout, a fault or a full
// mailbox, and counts once however often it is made, on any node.
func (s *Server) Request(ctx context.Context, to actor.ID, request actor.Request) (answer any, err error) {
	if err := s.check(to, request.Message); err != nil {
		return nil, err
	}
	return s.node.Actors().Request(ctx, to, request)
}

// Observe yields what an actor sends its observers, wherever it moves, until
// the context ends. It goes on after an error that may pass. See [actor.Observe].
func (s *Server) Observe(ctx context.Context, id actor.ID) iter.Seq2[any, error] {
	if err := s.check(id, nil); err != nil {
		return func(yield func(any, error) bool) { yield(nil, err) }
	}
	return s.node.Actors().Observe(ctx, id)
}

// check refuses on one node what would fail only on several, and keeps the backend's own actors private.
func (s *Server) check(to actor.ID, message any) error {
	if !s.kinds[to.Kind] {
		return fmt.Errorf("sending to %s: %w", to, actor.ErrUnknownKind)
	}
	if err := s.node.Actors().Check(message); err != nil {
		return fmt.Errorf("sending to %s: %w: list it in the kind's Messages", to, err)
	}
	return nil
}
