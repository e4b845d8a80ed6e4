package page

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"
)

const wasmType = "application/wasm"

// RebuildAfter is how long a failed build is remembered, so that requests
// cannot keep the compiler busy.
const RebuildAfter = 5 * time.Second

// onDemand serves an artefact, which it builds when it is first asked for, unless it was prebuilt.
type onDemand struct {
	kind  string // its media type
	build func(context.Context) (*artefact, error)
	log   *slog.Logger

	mu       sync.Mutex
	built    *artefact
	failure  error
	failedAt time.Time

	// plain is made once, for the first client that takes no gzip.
	unzip sync.Once
	plain bytes.Buffer
}

// get answers the request itself, and returns nil, if there is no artefact.
func (f *onDemand) get(w http.ResponseWriter, r *http.Request) *artefact {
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

func (f *onDemand) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a := f.get(w, r)
	if a == nil {
		return
	}
	w.Header().Set("Vary", "Accept-Encoding")
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		serveBytes(w, r, f.kind, a.key, a.gzipped)
		return
	}
	f.unzip.Do(func() { _ = gunzip(&f.plain, a.gzipped) }) // This process zipped it, or has checked it.
	serveBytes(w, r, f.kind, a.key+"-plain", f.plain.Bytes())
}
