package page

import (
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/orrery/orrery/internal/content"
)

func gameWithPage(t *testing.T, script string) *content.Game {
	t.Helper()
	game, err := content.Load(fstest.MapFS{
		"orrery.toml":         {Data: []byte("page = 'web'\nbubbles.yard.places = 'yard.json'")},
		"yard.json":           {Data: []byte(`{"spawn": [0, 0]}`)},
		"secret.lua":          {Data: []byte("-- secret")},
		"web/index.html":      {Data: []byte("our own page")},
		"web/main.js":         {Data: []byte(script)},
		"web/help/index.html": {Data: []byte("how to play")},
		"web/art/café.PNG":    {Data: []byte("pixels")},
		"web/level.bin":       {Data: []byte("<html>")},
		"web/motd":            {Data: []byte("the page's")},
	})
	if err != nil {
		t.Fatal(err)
	}
	return game
}

func TestOwnPage(t *testing.T) {
	game, routes := gameWithPage(t, "play()"), http.NewServeMux()
	routes.Handle("/", Handler(testOptions(t)))
	routes.HandleFunc("GET /motd", func(w http.ResponseWriter, _ *http.Request) { serveJSON(w, "the route's") })
	h := Own(func() *content.Game { return game }, routes)
	for _, c := range []struct {
		method, target string
		status         int
		kind, text     string
	}{
		{"GET", "/?join=ABC", 200, "text/html", "our own page"},
		{"GET", "/main.js", 200, "text/javascript", "play()"},
		{"GET", "/help/", 200, "text/html", "how to play"},
		{"GET", "/help?a=b", 302, "text/html", `"/help/?a=b"`},
		{"GET", "/art/cafe%CC%81.PNG", 200, "image/png", "pixels"},
		{"GET", "/level.bin", 200, "application/octet-stream", "<html>"},
		{"GET", "/motd", 200, "application/json", "the route's"},
		{"GET", "/art/", 404, "text/plain", ""},
		{"GET", "/secret.lua", 404, "text/plain", ""},
		{"GET", "/%2e%2e/secret.lua", 404, "text/plain", ""},
		{"POST", "/main.js", 404, "text/plain", ""},
	} {
		w := ask(h, c.method, c.target, "")
		if kind := w.Header().Get("Content-Type"); w.Code != c.status || !strings.HasPrefix(kind, c.kind) || !strings.Contains(w.Body.String(), c.text) {
			t.Errorf("%s %s: %d, %s, %q", c.method, c.target, w.Code, kind, w.Body)
		}
	}
}

func TestOwnPageAndTheConsoleNeverShareAnOrigin(t *testing.T) {
	game, routes := gameWithPage(t, "play()"), http.NewServeMux()
	routes.Handle("GET "+ConsolePath, Console())
	h := Own(func() *content.Game { return game }, routes)
	for _, c := range []struct {
		target string
		status int
		to     string
	}{
		{"http://game.example/main.js", 200, ""},
		{"http://game.example/console/", 403, ""},
		{"http://game.example/%63onsole/files/main.js", 403, ""},
		{"http://192.0.2.1:7350/console", 403, ""},
		{"http://127.0.0.1:7350/console/players?q=Cy", 302, "//console.localhost:7350/console/players?q=Cy"},
		{"http://localhost/console", 302, "//console.localhost/console"},
		{"http://console.game.example/console/", 200, ""},
		{"http://console.game.example/", 302, "/console/"},
		{"http://console.game.example/main.js", 404, ""},
		{"http://Console.localhost:7350/index.html", 404, ""},
	} {
		if w := ask(h, "GET", c.target, ""); w.Code != c.status || w.Header().Get("Location") != c.to {
			t.Errorf("%s: %d, to %q", c.target, w.Code, w.Header().Get("Location"))
		}
	}
	if policy := ask(h, "GET", "/", "").Header().Get("Content-Security-Policy"); policy != ownPolicy {
		t.Errorf("the page's policy is %q", policy)
	}
	game = testOptions(t).Current()
	if w := ask(h, "GET", "http://game.example/console/", ""); w.Code != http.StatusOK {
		t.Errorf("the console of a game with no page of its own: %d", w.Code)
	}
}

func TestOwnPageFollowsTheCurrentGame(t *testing.T) {
	game, routes := gameWithPage(t, "old()"), http.NewServeMux()
	routes.Handle("/", Handler(testOptions(t)))
	h := Own(func() *content.Game { return game }, routes)
	index, script := ask(h, "GET", "/", "").Header().Get("ETag"), ask(h, "GET", "/main.js", "").Header().Get("ETag")

	game = gameWithPage(t, "new()")
	if w := ask(h, "GET", "/main.js", "", "If-None-Match", script); w.Body.String() != "new()" {
		t.Errorf("the changed file: %d, %q", w.Code, w.Body)
	}
	if w := ask(h, "GET", "/", "", "If-None-Match", index); w.Code != http.StatusNotModified {
		t.Errorf("the unchanged file: %d", w.Code)
	}

	game = testOptions(t).Current()
	if w := ask(h, "GET", "/", ""); !strings.Contains(w.Body.String(), "/play/main.js") {
		t.Errorf("a game with no page of its own: %d, %q", w.Code, w.Body)
	}
}
