package workbench

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/orrery/orrery/internal/page"
	"github.com/orrery/orrery/internal/service"
)

// handler stands before the node's own routes. To a request from another machine it adds nothing.
func (b *bench) handler(site http.Handler) http.Handler {
	routes := b.routes()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-b.started:
		case <-r.Context().Done():
			return
		}
		switch path, local := r.URL.Path, service.IsLocal(r); {
		case strings.HasPrefix(path+"/", page.WorkbenchPath) && !local:
			service.Refuse(http.StatusForbidden, "the workbench answers only its own machine, at 127.0.0.1 or localhost").Write(w)
		case strings.HasPrefix(path+"/", page.WorkbenchPath):
			routes.ServeHTTP(w, r)
		case path == "/" && !local && !b.good():
			http.Error(w, "the game has mistakes that are yet to be mended", http.StatusServiceUnavailable)
		case path == "/" && local && !b.good():
			b.overlay(w, r, page.Waiting())
		case path == "/" && local && !b.Page && b.current().Page == nil:
			http.Redirect(w, r, page.WorkbenchPath, http.StatusFound)
		case local && isDocument(r):
			b.overlay(w, r, site)
		default:
			site.ServeHTTP(w, r)
		}
	})
}

func (b *bench) routes() http.Handler {
	mux := http.NewServeMux()
	files := page.Workbench()
	mux.Handle("GET "+page.WorkbenchPath, files)
	mux.Handle("GET "+page.WorkbenchPath+"{$}", b.admit(b.guard(files)))
	mux.Handle("GET "+page.WorkbenchPath+"api/status", api(b.serveStatus)) // for the overlay, which has no key
	for route, answer := range map[string]func(*http.Request) (any, error){
		"GET activities":                b.serveActivities,
		"GET activities/{key}":          b.serveState,
		"GET activities/{key}/timeline": b.serveTimeline,
		"GET activities/{key}/source":   b.serveSource,
		"GET activities/{key}/journal":  b.serveJournal,
		"POST activities/{key}/restart": b.serveRestart,
		"POST journals":                 b.openJournal,
	} {
		method, path, _ := strings.Cut(route, " ")
		mux.Handle(method+" "+page.WorkbenchPath+"api/"+path, b.guard(api(answer)))
	}
	return mux
}

// api answers with JSON, or with bytes, and to no page but the node's own.
type api func(*http.Request) (any, error)

func (answer api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if foreign(r) {
		service.Refuse(http.StatusForbidden, "the workbench does not answer another site's page").Write(w)
		return
	}
	body, err := answer(r)
	if refusal, ok := errors.AsType[*service.Refusal](err); ok {
		refusal.Write(w)
	} else if err != nil {
		service.Refuse(http.StatusUnprocessableEntity, "%s", err).Write(w)
	} else if file, ok := body.([]byte); ok {
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(file) // the caller has gone
	} else {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body) // the same
	}
}

// foreign reports whether a browser has sent a request for a page of another
// origin, which another port on this machine is too. Unlike
// http.CrossOriginProtection it refuses a GET as well, since each is a replay.
func foreign(r *http.Request) bool {
	site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
	return site != "" && site != "same-origin" && site != "none" || origin != "" && origin != "http://"+r.Host
}

func isDocument(r *http.Request) bool {
	path := strings.ToLower(r.URL.Path)
	return r.Method == http.MethodGet && (strings.HasSuffix(path, "/") || strings.HasSuffix(path, ".html")) && !strings.HasPrefix(path, page.ConsolePath)
}

// overlay serves a document with the overlay's script at its end, where a browser takes it as part of the body.
func (b *bench) overlay(w http.ResponseWriter, r *http.Request, document http.Handler) {
	version := b.pageVersion() // before the document, so that a save in between has the tab loaded again
	r = r.Clone(r.Context())
	for _, name := range []string{"If-None-Match", "If-Modified-Since", "Range"} {
		r.Header.Del(name)
	}
	d := &documentWriter{ResponseWriter: w}
	if document.ServeHTTP(d, r); d.html {
		fmt.Fprintf(w, "\n<script type=\"module\" src=\"%sfiles/overlay.js?page=%s\"></script>\n", page.WorkbenchPath, version)
	}
}

// documentWriter leaves room after a page of HTML.
type documentWriter struct {
	http.ResponseWriter
	html bool
}

func (d *documentWriter) WriteHeader(status int) {
	header := d.Header()
	if d.html = status == http.StatusOK && strings.HasPrefix(header.Get("Content-Type"), "text/html"); d.html {
		header.Del("Content-Length")
		header.Del("ETag")
		header.Set("Cache-Control", "no-store")
	}
	d.ResponseWriter.WriteHeader(status)
}
