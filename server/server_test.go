package server_test

import (
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"go.uber.org/goleak"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/server"
	"github.com/orrery/orrery/transport/native"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func config(t *testing.T) server.Config {
	return server.Config{Game: os.DirFS("testdata/game"), Data: t.TempDir(), Listen: "127.0.0.1:0", Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
}

func start(t *testing.T, c server.Config) *server.Server {
	t.Helper()
	s, err := server.Start(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stop(t, s) })
	return s
}

func stop(t *testing.T, s *server.Server) {
	if err := s.Close(); err != nil {
		t.Error(err)
	}
}

func signIn(t *testing.T, s *server.Server, name string) (token string) {
	t.Helper()
	response, err := http.Post(s.URL()+"/v1/auth/guest", "application/json", strings.NewReader(`{"name": "`+name+`"}`))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var guest struct{ Token string }
	if err := json.NewDecoder(response.Body).Decode(&guest); err != nil {
		t.Fatal(err)
	}
	return guest.Token
}

func connect(t *testing.T, s *server.Server, token, protocol string) *client.Session {
	session := client.Connect(client.Config{Game: skirmish.Game, Token: token}, native.Dialer(s.URL(), native.Options{Protocol: protocol}))
	t.Cleanup(session.Close)
	return session
}

func await(t *testing.T, session *client.Session, what string, holds func(client.Status) bool) client.Status {
	t.Helper()
	deadline := time.After(30 * time.Second)
	for ticks := time.Tick(client.TickTime); ; {
		status := session.Status()
		if holds(status) {
			return status
		}
		select {
		case <-ticks:
		case <-deadline:
			t.Fatalf("still waiting for %s: %+v", what, status)
		}
	}
}

// play starts the mission, and waits until the player hosts it and has been paid their ticket.
func play(t *testing.T, session *client.Session) client.Status {
	t.Helper()
	session.Do(func(station *client.Station, _ time.Time) { station.Play("relay") })
	return await(t, session, "the mission", underWay)
}

func underWay(s client.Status) bool {
	return s.Link == client.Online && s.Host != 0 && s.Objective.Text == "Take over from Ada" && s.Inventory["ticket"] == 1
}

func TestAHostThatClosesHandsOver(t *testing.T) {
	t.Parallel()
	s := start(t, config(t))
	ada, bo := connect(t, s, signIn(t, s, "Ada"), "quic"), connect(t, s, signIn(t, s, "Bo"), "websocket")
	code := play(t, ada).Fireteam.Code
	bo.Do(func(station *client.Station, _ time.Time) { station.Join(code) })
	await(t, bo, "Bo to join", underWay)
	await(t, ada, "Ada to see Bo", func(s client.Status) bool { return len(s.Players) == 2 && !s.Players[1].Away })
	bo.Do(func(station *client.Station, _ time.Time) { station.Events() })

	ada.Close()
	status := await(t, bo, "the end", func(s client.Status) bool { return s.Fireteam.Outcome == client.Complete })
	if want := map[string]int64{"ticket": 1, "baton": 1}; !maps.Equal(status.Inventory, want) {
		t.Errorf("Bo has %v, want %v", status.Inventory, want)
	}
	var changes []client.HostChanged
	bo.Do(func(station *client.Station, _ time.Time) {
		for _, event := range station.Events() {
			if change, ok := event.(client.HostChanged); ok {
				changes = append(changes, change)
			}
		}
	})
	if len(changes) != 1 || changes[0] != (client.HostChanged{Host: status.Player, Graceful: true}) {
		t.Errorf("Bo saw %+v, want one graceful change to himself", changes)
	}
}

func TestASecondDeviceTakesTheSeat(t *testing.T) {
	t.Parallel()
	s := start(t, config(t))
	token := signIn(t, s, "Ada")
	desk := connect(t, s, token, "")
	before := play(t, desk)

	after := await(t, connect(t, s, token, "websocket"), "the second device to resume", underWay)
	if after.Fireteam.Code != before.Fireteam.Code || len(after.Players) != 1 || after.Host != before.Player {
		t.Errorf("the second device has %+v", after)
	}
	if status := await(t, desk, "the first to stop", stopped); !errors.Is(status.Err, client.ErrDisplaced) {
		t.Errorf("the first device stopped with %v", status.Err)
	}
}

func stopped(s client.Status) bool { return s.Link == client.Stopped }

func TestPlayersResumeAfterARestart(t *testing.T) {
	t.Parallel()
	c := config(t)
	s := start(t, c)
	ada := connect(t, s, signIn(t, s, "Ada"), "")
	before := play(t, ada)
	stop(t, s)
	await(t, ada, "the link to drop", func(s client.Status) bool { return s.Link == client.Reconnecting })

	c.Listen = strings.TrimPrefix(s.URL(), "http://")
	start(t, c)
	after := await(t, ada, "the link to return", func(s client.Status) bool { return s.Settled && underWay(s) })
	if after.Fireteam.Code != before.Fireteam.Code || after.Fireteam.Run != 1 {
		t.Errorf("the fireteam was %+v and is %+v", before.Fireteam, after.Fireteam)
	}
}

func TestAnotherNodesTokenIsRefused(t *testing.T) {
	t.Parallel()
	token := signIn(t, start(t, config(t)), "Ada")
	if status := await(t, connect(t, start(t, config(t)), token, ""), "a refusal", stopped); !errors.Is(status.Err, client.ErrUnauthorised) {
		t.Errorf("the station stopped with %v", status.Err)
	}
}

func TestAFailedStartHoldsNothing(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	good := config(t)
	for want, spoil := range map[string]func(*server.Config){
		"needs both Game and Data":              func(c *server.Config) { c.Data = "" },
		"orrery.toml":                           func(c *server.Config) { c.Game = fstest.MapFS{} },
		"listening on " + taken.Addr().String(): func(c *server.Config) { c.Listen = taken.Addr().String() },
	} {
		bad := good
		spoil(&bad)
		if _, err := server.Start(t.Context(), bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	start(t, good)
}
