package workbench

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/node"
	"github.com/orrery/orrery/internal/service/servicetest"
	"github.com/orrery/orrery/internal/skirmish"
)

var everyRoute = []string{
	"GET status", "GET activities", "GET activities/k", "GET activities/k/timeline", "GET activities/k/source?file=errand.lua",
	"GET activities/k/journal", "POST activities/k/restart", "POST journals",
}

func TestAnotherSitesPageIsRefused(t *testing.T) {
	d := open(t)
	for _, route := range everyRoute {
		d.ask(route, nil, "Sec-Fetch-Site", "cross-site").Want(403, "another site")
		d.ask(route, nil, "Sec-Fetch-Site", "same-site").Want(403, "another site")
		d.ask(route, nil, "Origin", "http://127.0.0.1:1").Want(403, "another site")
		d.ask(route, nil, "Origin", "null").Want(403, "another site")
		if a := d.ask(route, nil, "Sec-Fetch-Site", "same-origin", "Origin", d.api.URL); a.Status == 403 || a.Header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s answers its own page with %d, %v", route, a.Status, a.Header)
		}
	}
	if policy := d.api.Ask(d.key, "GET /workbench/", nil).Want(200).Header.Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") {
		t.Errorf("the inspector may be framed: %s", policy)
	}
}

func TestTheInspectorTakesItsKey(t *testing.T) {
	d := open(t)
	for _, route := range everyRoute[1:] {
		route = strings.Replace(route, " ", " /workbench/api/", 1)
		d.api.Ask("", route, nil).Want(401, "printed")
		d.api.Ask("wrong", route+"?key="+d.key, nil).Want(401)
	}
	d.api.Ask("", "GET /workbench/?key=wrong", nil).Want(401, "printed")
	d.api.Ask("", "GET /workbench/api/status", nil).Want(200)

	jar, err := cookiejar.New(nil)
	servicetest.Check(t, err)
	browser := &http.Client{Jar: jar}
	defer browser.CloseIdleConnections()
	for _, path := range []string{"?key=" + d.key, "api/activities"} {
		response, err := browser.Get(d.api.URL + "/workbench/" + path)
		servicetest.Check(t, err)
		if response.Body.Close(); response.StatusCode != http.StatusOK || response.Request.URL.RawQuery != "" {
			t.Errorf("%s led to %s, with %s", path, response.Request.URL, response.Status)
		}
	}
}

func TestAnotherMachineGetsTheGameAlone(t *testing.T) {
	b := &bench{started: make(chan struct{}), folder: folder{good: true}}
	close(b.started)
	handler := b.handler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(http.StatusOK)
		_, _ = io.WriteString(w, "the game")
	}))
	for who, change := range map[string]func(*http.Request){
		"another machine":                func(r *http.Request) { r.RemoteAddr = "192.0.2.1:1234" },
		"a proxy on this one":            func(r *http.Request) { r.Header.Set("X-Forwarded-For", "192.0.2.1") },
		"a name that points at loopback": func(r *http.Request) { r.Host = "rebound.example:7350" },
	} {
		ask := func(route string) *httptest.ResponseRecorder {
			method, path, _ := strings.Cut(route, " ")
			w, r := httptest.NewRecorder(), httptest.NewRequest(method, "http://127.0.0.1:7350"+path, nil)
			r.RemoteAddr = "127.0.0.1:1234"
			change(r)
			handler.ServeHTTP(w, r)
			return w
		}
		for _, route := range everyRoute {
			if w := ask(strings.Replace(route, " ", " /workbench/api/", 1)); w.Code != http.StatusForbidden {
				t.Errorf("%s answers %s with %d", route, who, w.Code)
			}
		}
		if inspector, game := ask("GET /workbench/"), ask("GET /"); inspector.Code != http.StatusForbidden || game.Body.String() != "the game" {
			t.Errorf("%s gets the inspector with %d, and the page %q", who, inspector.Code, game.Body)
		}
	}
}

func TestAnOrdinaryNodeHasNoWorkbench(t *testing.T) {
	t.Parallel()
	game, err := content.LoadDir("testdata/game")
	servicetest.Check(t, err)
	n, err := node.Start(t.Context(), node.Options{
		Game: game, Schema: skirmish.Game.Schema, Page: true, Listen: "127.0.0.1:0", Data: t.TempDir(), Log: slog.New(slog.DiscardHandler),
	})
	servicetest.Check(t, err)
	defer n.Close()
	api := servicetest.Client{T: t, URL: n.URL()}
	for _, route := range everyRoute {
		api.Ask("", strings.Replace(route, " ", " /workbench/api/", 1), nil).Want(404)
	}
	api.Ask("", "GET /workbench/files/overlay.js", nil).Want(404)
	if strings.Contains(string(api.Ask("", "GET /", nil).Want(200).Body), "workbench") {
		t.Error("its page has the overlay")
	}
}

func TestBadRequestsAreExplained(t *testing.T) {
	d := open(t)
	d.play("errand").sees("one")
	route := "activities/" + d.running("errand")
	d.ask("GET "+route+"/source?file=errand.lua", nil).Want(200, `"function main()"`)
	d.ask("GET "+route+"/source?file=../game/errand.lua", nil).Want(422)
	d.ask("GET "+route+"?at=NaN", nil).Want(400, "number of seconds")
	d.ask("POST "+route+"/restart?at=-1", nil).Want(400, "number of seconds")
	d.ask("GET activities/nobody", nil).Want(404)
	d.ask("POST journals", []byte("a letter")).Want(422, "not an activity's journal")

	file := d.ask("GET "+route+"/journal", nil).Want(200).Body
	for range MaxOpened + 1 {
		d.ask("POST journals", file).Want(200)
	}
	d.ask("GET activities/file-1", nil).Want(404)
	d.ask("GET activities/file-2", nil).Want(200, `"objective":"one"`, `"tasks":[["errand.lua:5"]]`)
	d.ask("POST activities/file-2/restart", nil).Want(404, "played on this workbench")
}
