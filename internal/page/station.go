package page

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"
)

// RebuildAfter is how long a failed build is remembered, so that requests
// cannot keep the compiler busy.
const RebuildAfter = 5 * time.Second

// stationFiles builds the station when it is first asked for.
type stationFiles struct {
	build func(context.Context) (*station, error)
	log   *slog.Logger

	mu       sync.Mutex
	built    *station
	failure  error
	failedAt time.Time
}

// get answers the request itself, and returns nil, if there is no station.
func (f *stationFiles) get(w http.ResponseWriter, r *http.Request) *station {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.built == nil && time.Since(f.failedAt) >= RebuildAfter {
		// Others are waiting for this build, so it outlives the request.
		if f.built, f.failure = f.build(context.WithoutCancel(r.Context())); f.failure != nil {
			f.failedAt = time.Now()
			f.log.Error("the page cannot be played", "cause", f.failure)
		}
	}
	if f.built == nil {
		http.Error(w, forPlayers(f.failure), http.StatusServiceUnavailable)
	}
	return f.built
}

// forPlayers keeps the compiler's output, with the server's paths, off the page.
func forPlayers(err error) string {
	for _, known := range []error{errNoGo, errNoSource} {
		if errors.Is(err, known) {
			return known.Error()
		}
	}
	return "the browser's part of the game could not be built: the server's log says why"
}

func (f *stationFiles) serveLoader(w http.ResponseWriter, r *http.Request) {
	if s := f.get(w, r); s != nil {
		serveBytes(w, r, assetTypes[".js"], s.key, s.loader)
	}
}

func (f *stationFiles) serveWasm(w http.ResponseWriter, r *http.Request) {
	s := f.get(w, r)
	if s == nil {
		return
	}
	w.Header().Set("Vary", "Accept-Encoding")
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		serveBytes(w, r, "application/wasm", s.key, s.gzipped)
		return
	}
	w.Header().Set("Content-Type", "application/wasm")
	_ = gunzip(w, s.gzipped) // It fails only when the page has gone.
}
