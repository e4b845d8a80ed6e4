package admin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/orrery/orrery/internal/edge"
	"github.com/orrery/orrery/internal/identity"
	"github.com/orrery/orrery/internal/release"
	"github.com/orrery/orrery/internal/store"
)

const (
	deploymentsPath = "/v1/admin/deployments"
	rollbackPath    = "/v1/admin/rollback"

	// MaxUpload is how long a game's archive has to arrive.
	MaxUpload = 5 * time.Minute
)

// Deployment is one entry in the history of which version is current.
type Deployment struct {
	Number  int64     `json:"number"`
	Version string    `json:"version"`
	Time    time.Time `json:"time"`
}

// Result is the current deployment, after a deploy or a rollback.
type Result struct {
	Deployment
	Changed bool `json:"changed"`
}

// History is the latest deployments. The first is current.
type History struct {
	Deployments []Deployment `json:"deployments"`
}

type deployments struct {
	line *release.Line
	log  *slog.Logger
	busy sync.Mutex // so that a node holds one archive at a time
}

func (d *deployments) list(w http.ResponseWriter, r *http.Request) {
	stored, err := d.line.History(r.Context())
	var history History
	for _, s := range stored {
		history.Deployments = append(history.Deployments, Deployment{s.Number, s.Hash, s.Time})
	}
	reply(w, history, err)
}

func (d *deployments) deploy(w http.ResponseWriter, r *http.Request) {
	d.change(w, r, func() (store.Deployment, bool, error) {
		connection := http.NewResponseController(w)
		_ = connection.SetReadDeadline(time.Now().Add(MaxUpload)) // if it has closed, the read says so
		archive, err := io.ReadAll(http.MaxBytesReader(w, r.Body, store.MaxContent))
		if err != nil {
			return store.Deployment{}, false, fmt.Errorf("receiving the game: %w", err)
		}
		_ = connection.SetReadDeadline(time.Time{})
		return d.line.Deploy(r.Context(), archive)
	})
}

func (d *deployments) rollback(w http.ResponseWriter, r *http.Request) {
	to, err := strconv.ParseUint(cmp.Or(r.URL.Query().Get("to"), "0"), 10, 63)
	if err != nil {
		identity.Refuse(w, http.StatusBadRequest, `"to" must be the number of a deployment`)
		return
	}
	d.change(w, r, func() (store.Deployment, bool, error) { return d.line.Rollback(r.Context(), int64(to)) })
}

func (d *deployments) change(w http.ResponseWriter, r *http.Request, change func() (store.Deployment, bool, error)) {
	if !d.busy.TryLock() {
		identity.Refuse(w, http.StatusConflict, "another deploy is under way on this node")
		return
	}
	defer d.busy.Unlock()
	s, changed, err := change()
	if err != nil {
		d.log.Warn("a deploy failed", "client", edge.Client(r), "error", err)
	} else if changed {
		d.log.Info("deployed", "client", edge.Client(r), "deployment", s.Number, "version", s.Hash)
	}
	reply(w, Result{Deployment{s.Number, s.Hash, s.Time}, changed}, err)
}

func reply(w http.ResponseWriter, body any, err error) {
	_, refused := errors.AsType[release.Refusal](err)
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case refused:
		identity.Refuse(w, http.StatusUnprocessableEntity, err.Error())
	case tooLarge:
		identity.Refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("a game's archive may have at most %d bytes", store.MaxContent))
	case err != nil:
		identity.Refuse(w, http.StatusServiceUnavailable, err.Error())
	default:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body) // the caller has gone
	}
}
