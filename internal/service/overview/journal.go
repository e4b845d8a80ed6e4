package overview

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/journal"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/service"
	"github.com/orrery/orrery/internal/store"
)

// Journal returns what an activity has committed, which is no records if there is no such activity.
func (s *Service) Journal(ctx context.Context, key string) (*journal.Journal, error) {
	records, err := s.node.DB.Journal(ctx, mail.Activity(key))
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	return &journal.Journal{Key: key, Records: records, Games: s.Games}, nil
}

type keyed struct {
	Key string `path:"key" maxLength:"128"`
}

// withJournal does some work on an activity's journal, if the node is not busy with others.
func (s *Service) withJournal(ctx context.Context, key string, work func(*journal.Journal) error) error {
	select {
	case s.replaying <- struct{}{}:
		defer func() { <-s.replaying }()
	default:
		return service.TryLater(http.StatusTooManyRequests, time.Second, "other activities are being replayed")
	}
	j, err := s.Journal(ctx, key)
	if err == nil {
		err = work(j)
	}
	switch {
	case errors.Is(err, activity.ErrNoRun):
		return service.Refuse(http.StatusNotFound, "there is no activity %q, or its journal has expired", key)
	case errors.Is(err, journal.ErrTooLarge):
		return service.Refuse(http.StatusUnprocessableEntity, "%s", err)
	}
	return err
}

func (s *Service) download(ctx context.Context, _ service.Caller, in *keyed) (*service.File, error) {
	f := service.Attach(in.Key+journal.Extension, nil)
	return f, s.withJournal(ctx, in.Key, func(j *journal.Journal) (err error) {
		f.Body, err = j.File(ctx)
		return err
	})
}
