// Package admin is both ends of the routes that only a game's operators may use.
//
//	GET  /metrics                        Prometheus metrics
//	GET  /debug/pprof/NAME               a profile
//	GET  /v1/admin/deployments           the latest deployments
//	POST /v1/admin/deployments           deploys the game's archive in the body
//	POST /v1/admin/rollback[?to=NUMBER]  deploys an earlier version again
//
// Of this module it imports edge, identity, release and store.
package admin

import (
	"crypto/sha256"
	"crypto/subtle"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"

	"github.com/orrery/orrery/internal/edge"
	"github.com/orrery/orrery/internal/identity"
	"github.com/orrery/orrery/internal/release"
)

// MinKey is the fewest bytes in an admin key, so that it cannot be guessed.
const MinKey = 16

// Options describes the routes.
type Options struct {
	// Key opens every route, as a bearer token.
	Key string

	// Private is set on a node that only its own machine can reach. With no
	// Key, such a node shows its metrics and profiles. It never takes a deploy.
	Private bool

	Line    *release.Line
	Metrics http.Handler
	Log     *slog.Logger
}

// Mount adds the routes.
func Mount(mux *http.ServeMux, o Options) {
	d := &deployments{line: o.Line, log: o.Log}
	mux.Handle("GET /metrics", o.guard(o.Private, o.Metrics.ServeHTTP))
	mux.Handle("GET /debug/pprof/{name}", o.guard(o.Private, serveProfile))
	mux.Handle("GET "+deploymentsPath, o.guard(false, d.list))
	mux.Handle("POST "+deploymentsPath, o.guard(false, d.deploy))
	mux.Handle("POST "+rollbackPath, o.guard(false, d.rollback))
}

func (o Options) guard(openLocally bool, next http.HandlerFunc) http.HandlerFunc {
	// Hashes are compared, so that the time taken does not show the key's length either.
	want := sha256.Sum256([]byte("Bearer " + o.Key))
	return func(w http.ResponseWriter, r *http.Request) {
		got := sha256.Sum256([]byte(r.Header.Get("Authorization")))
		switch {
		case o.Key == "" && (!openLocally || !isLocal(r)):
			identity.Refuse(w, http.StatusForbidden, "this server has no admin key: start it with ORRERY_ADMIN_KEY or --admin-key")
		case o.Key != "" && subtle.ConstantTimeCompare(got[:], want[:]) != 1:
			o.Log.Debug("an admin request was refused", "client", edge.Client(r), "route", r.Pattern)
			w.Header().Set("WWW-Authenticate", "Bearer")
			identity.Refuse(w, http.StatusUnauthorized, "that is not this server's admin key")
		default:
			next(w, r)
		}
	}
}

// isLocal is false for what a proxy on this machine passes on, and for a web
// page that has pointed a name of its own at loopback.
func isLocal(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	addr, _ := netip.ParseAddr(host)
	proxied := r.Header.Get("X-Forwarded-For") != "" || r.Header.Get("Forwarded") != ""
	return !proxied && edge.Client(r).IsLoopback() && (host == "localhost" || addr.IsLoopback())
}
