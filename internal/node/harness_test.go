package node_test

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/node"
	"github.com/orrery/orrery/internal/service/identity"
	"github.com/orrery/orrery/internal/service/servicetest"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/transport"
	"github.com/orrery/orrery/transport/native"
)

const (
	adminKey = "sixteen letters+"
	patience = time.Minute
)

func TestMain(m *testing.M) { servicetest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func database(t *testing.T) string { return servicetest.Postgres(t) }

// version returns the game, with some Lua in place of its errand's "one".
func version(t *testing.T, lua string) *content.Game {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/game")); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(dir, "errand.lua")
	write(t, file, []byte(strings.Replace(string(must(os.ReadFile(file))), `"one"`, lua, 1)))
	return must(content.LoadDir(dir))
}

func write(t *testing.T, file string, data []byte) {
	if err := os.WriteFile(file, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func complete(t *testing.T, o node.Options) node.Options {
	o.Game, o.Schema, o.NewSimulation = cmp.Or(o.Game, version(t, `"one"`)), skirmish.Game.Schema, skirmish.Game.NewSimulation
	o.Listen, o.Data = "127.0.0.1:0", cmp.Or(o.Data, t.TempDir())
	o.Log = cmp.Or(o.Log, slog.New(slog.NewTextHandler(t.Output(), nil)))
	return o
}

func start(t *testing.T, o node.Options) *node.Node {
	t.Helper()
	n, err := node.Start(t.Context(), complete(t, o))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stop(t, n) })
	return n
}

func stop(t *testing.T, n *node.Node) {
	if err := n.Close(); err != nil {
		t.Error(err)
	}
}

func acquaint(t *testing.T, nodes ...*node.Node) {
	for _, n := range nodes {
		await(t, "the nodes to meet", func() bool { return len(n.Actors().Members()) == len(nodes) })
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.After(patience)
	for ticks := time.Tick(20 * time.Millisecond); !holds(); {
		select {
		case <-ticks:
		case <-deadline:
			t.Fatal("still waiting for " + what)
		}
	}
}

type answer struct {
	status int
	header http.Header
	body   string
}

// ask makes a request, with headers given as a name and then a value.
func ask(method, url string, headers ...string) answer {
	request := must(http.NewRequest(method, url, nil))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Close, request.Host = true, request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func metric(t *testing.T, n *node.Node, name string) float64 {
	t.Helper()
	page := ask("GET", n.URL()+"/metrics", "Authorization", "Bearer "+adminKey).body
	match := regexp.MustCompile(`(?m)^orrery_` + name + ` (.*)$`).FindStringSubmatch(page)
	if match == nil {
		t.Fatalf("no metric %s in:\n%s", name, page)
	}
	return must(strconv.ParseFloat(match[1], 64))
}

type player struct {
	*client.Session
	t     *testing.T
	links atomic.Int32 // how many it has opened
}

func signIn(t *testing.T, n *node.Node) string {
	return must(identity.Servers{n.URL()}.SignInGuest(t.Context(), ""))
}

func join(t *testing.T, n *node.Node) *player {
	return connect(t, signIn(t, n), native.Dialer(n.URL(), native.Options{}))
}

func connect(t *testing.T, token string, dial transport.Dialer) *player {
	return connectAs(t, client.Config{Game: skirmish.Game, Token: token}, dial)
}

func connectAs(t *testing.T, config client.Config, dial transport.Dialer) *player {
	p := &player{t: t}
	p.Session = client.Connect(config, func(ctx context.Context) (transport.Link, error) {
		link, err := dial(ctx)
		if err == nil {
			p.links.Add(1)
		}
		return link, err
	})
	t.Cleanup(p.Close)
	return p
}

// disperse closes players together, since each host waits a moment to hand over.
func disperse(players []*player) {
	var closing sync.WaitGroup
	for _, p := range players {
		closing.Go(p.Close)
	}
	closing.Wait()
}

func (p *player) await(what string, holds func(client.Status) bool) (status client.Status) {
	p.t.Helper()
	reached := false
	defer func() {
		if !reached {
			p.t.Logf("the player has %+v", status)
		}
	}()
	await(p.t, what, func() bool {
		status = p.Status()
		return holds(status)
	})
	reached = true
	return status
}

func (p *player) play(activity string) client.Status {
	p.t.Helper()
	run := p.Status().Fireteam.Run
	p.Do(func(station *client.Station, _ time.Time) { station.Play(activity) })
	return p.await("the mission", func(s client.Status) bool { return s.Fireteam.Run > run && s.Host != 0 && s.Objective.Text != "" })
}

// count is how far the roam and plaza scripts have got.
func count(o client.Objective) int {
	n, _ := strconv.Atoi(o.Text)
	return n
}

// playsOn waits until the player's mission and bubble have gone on from where they are now.
func (p *player) playsOn() client.Status {
	p.t.Helper()
	from := p.Status()
	return p.await("the scripts to go on", func(s client.Status) bool { return wentOn(from, s) })
}

func wentOn(from, to client.Status) bool {
	return to.Link == client.Online && count(to.Objective) > count(from.Objective) && count(to.Event) > count(from.Event)
}
