package workbench

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/service/identity"
	"github.com/orrery/orrery/internal/service/servicetest"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/transport/native"
)

func TestMain(m *testing.M) { servicetest.Main(m) }

// designer has a copy of testdata/game open in a workbench.
type designer struct {
	*testing.T
	dir string
	api servicetest.Client
	key string
}

// open starts the workbench, after any edits.
func open(t *testing.T, edits ...func(*designer)) *designer {
	t.Parallel()
	d := &designer{T: t, dir: filepath.Join(t.TempDir(), "game")}
	servicetest.Check(t, os.CopyFS(d.dir, os.DirFS("testdata/game")))
	for _, edit := range edits {
		edit(d)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan string), make(chan error, 1)
	go func() {
		ended <- Run(ctx, Options{
			Dir: d.dir, Game: skirmish.Game, Page: true, Listen: "127.0.0.1:0", Report: t.Output(),
			Ready: func(_ string, _ bool, inspector string) { ready <- inspector },
		})
	}()
	select {
	case inspector := <-ready:
		url, key, _ := strings.Cut(inspector, "/workbench/?key=")
		d.api, d.key = servicetest.Client{T: t, URL: url}, key
	case err := <-ended:
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cancel()
		servicetest.Check(t, <-ended)
	})
	return d
}

func (d *designer) write(name, text string) {
	file := filepath.Join(d.dir, name)
	servicetest.Check(d, os.MkdirAll(filepath.Dir(file), 0o700))
	servicetest.Check(d, os.WriteFile(file, []byte(text), 0o600))
}

// edit saves as Vim and JetBrains do: under another name, which then replaces the file.
func (d *designer) edit(name, old, text string) {
	d.Helper()
	source, err := os.ReadFile(filepath.Join(d.dir, name))
	if err != nil || !strings.Contains(string(source), old) {
		d.Fatalf("%s has no %q: %v", name, old, err)
	}
	d.write(name+"~", strings.Replace(string(source), old, text, 1))
	servicetest.Check(d, os.Rename(filepath.Join(d.dir, name+"~"), filepath.Join(d.dir, name)))
}

func (d *designer) ask(route string, body any, headers ...string) servicetest.Answer {
	method, path, _ := strings.Cut(route, " ")
	return d.api.Ask(d.key, method+" /workbench/api/"+path, body, headers...)
}

func (d *designer) await(what string, holds func(status) bool) (s status) {
	d.Helper()
	servicetest.Await(d, what, func() bool {
		s = servicetest.As[status](d.ask("GET status", nil))
		return holds(s)
	})
	return s
}

// running returns the key of the one activity of a name that is in play.
func (d *designer) running(name string) (key string) {
	d.Helper()
	servicetest.Await(d, name+" alone to be in play", func() bool {
		all := slices.DeleteFunc(servicetest.As[[]listed](d.ask("GET activities", nil)), func(l listed) bool { return l.Name != name || l.Group != "running" })
		if len(all) == 1 {
			key = all[0].Key
		}
		return key != ""
	})
	return key
}

type player struct {
	*client.Session
	t *testing.T
}

func (d *designer) play(activity string) player {
	token, err := identity.Servers{d.api.URL}.SignInGuest(d.Context(), "")
	servicetest.Check(d, err)
	p := player{client.Connect(client.Config{Game: skirmish.Game, Token: token}, native.Dialer(d.api.URL, native.Options{})), d.T}
	d.Cleanup(p.Close)
	p.Do(func(station *client.Station, _ time.Time) { station.Play(activity) })
	return p
}

func (p player) await(what string, holds func(client.Status) bool) (s client.Status) {
	p.t.Helper()
	servicetest.Await(p.t, what, func() bool {
		s = p.Status()
		return holds(s)
	})
	return s
}

func (p player) sees(objective string) client.Status {
	p.t.Helper()
	return p.await("the objective "+objective, func(s client.Status) bool { return s.Objective.Text == objective && s.Host != 0 })
}
