package audits

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/orrery/orrery/internal/playback"
	"github.com/orrery/orrery/internal/service"
	"github.com/orrery/orrery/internal/worker"
)

func (s *Service) playback(ctx context.Context, _ service.Caller, in *struct {
	ID string `path:"id" pattern:"^[0-9a-f]{24}$"`
}) (p playback.Playback, err error) {
	evidence, err := s.options.Evidence(ctx, in.ID)
	if err != nil {
		return p, err
	}
	if s.options.Worker == nil {
		return p, service.Refuse(http.StatusConflict, "this node has no simulation to replay the evidence on")
	}
	answer, err := s.show(ctx, evidence)
	if err == nil {
		err = json.Unmarshal(answer, &p)
	}
	switch stopped, isStopped := errors.AsType[*worker.Stopped](err); {
	case isStopped:
		return p, service.Refuse(http.StatusConflict, "the evidence cannot be replayed: %s", stopped)
	case errors.Is(err, errNoRoom):
		return p, service.TryLater(http.StatusTooManyRequests, time.Second, err.Error())
	case err != nil:
		return p, err
	case p.Map == nil:
		return p, service.Refuse(http.StatusConflict, "the evidence cannot be replayed: %s", p.Reason)
	}
	for i := range p.Players {
		p.Players[i].Name, _ = service.NameOf(ctx, s.node.DB, p.Players[i].Player) // one who has gone has no name
	}
	return p, nil
}

func (s *Service) show(ctx context.Context, evidence []byte) ([]byte, error) {
	var answer []byte
	finished := make(chan error, 1)
	s.queue.add(&job{id: jobID{number: rand.Uint64()}, rank: watched, task: showing, evidence: evidence, done: func(given []byte, err error) {
		answer = given
		finished <- err
	}})
	select {
	case err := <-finished:
		return answer, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
