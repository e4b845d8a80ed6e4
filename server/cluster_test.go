package server_test

import (
	"errors"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/pgtest"
	"github.com/orrery/orrery/server"
)

func TestAMissionOutlivesTheNodeThatBeganIt(t *testing.T) {
	t.Parallel()
	c := config(t)
	c.Data, c.Database, c.Kinds = "", pgtest.New(t, pgtest.Options{}).URL(), []actor.Kind{wallets}
	first, second := start(t, c), start(t, c)
	ada, bo := connect(t, first, signIn(t, second, "Ada"), "quic"), connect(t, second, signIn(t, first, "Bo"), "websocket")
	code := play(t, ada).Fireteam.Code
	bo.Do(func(station *client.Station, _ time.Time) { station.Join(code) })
	await(t, bo, "Bo to join from the other node", underWay)
	await(t, ada, "Ada to see Bo", func(s client.Status) bool { return len(s.Players) == 2 && !s.Players[1].Away })

	purse, order := actor.ID{Kind: "wallet", Key: "ada"}, actor.Request{ID: "order-7", Message: Grant{100}, Timeout: time.Second, Retries: 9}
	if _, err := first.Request(t.Context(), purse, order); err != nil {
		t.Fatal(err)
	}
	if err := first.Drain(t.Context()); err != nil {
		t.Fatal(err)
	}
	ada.Close()
	stop(t, first)
	status := await(t, bo, "the end", func(s client.Status) bool { return s.Fireteam.Outcome == client.Complete && len(s.Inventory) == 2 })
	if want := map[string]int64{"ticket": 1, "baton": 1}; !maps.Equal(status.Inventory, want) {
		t.Errorf("Bo has %v, want %v", status.Inventory, want)
	}
	if coins, err := second.Request(t.Context(), purse, order); coins != 100 || err != nil {
		t.Errorf("the order, repeated at the other node: %v, %v", coins, err)
	}
}

func TestOnlyTheProgramsOwnKindsAndMessagesAreTaken(t *testing.T) {
	t.Parallel()
	c := config(t)
	c.Kinds = []actor.Kind{wallets}
	s := start(t, c)
	if _, err := s.Call(t.Context(), actor.ID{Kind: "player", Key: "1"}, "hello"); !errors.Is(err, actor.ErrUnknownKind) {
		t.Errorf("calling one of the backend's actors: %v", err)
	}
	if err := s.Send(actor.ID{Kind: "wallet"}, struct{ Coins int }{}); err == nil || !strings.Contains(err.Error(), "kind's Messages") {
		t.Errorf("sending a type that is not listed: %v", err)
	}
}

func TestMistakesInAClustersConfig(t *testing.T) {
	t.Parallel()
	const unused = "postgres://127.0.0.1/refused-before-it-is-dialled"
	own := func(name string, stateless bool, messages ...any) []actor.Kind {
		return []actor.Kind{{Name: name, New: wallets.New, Durable: true, Stateless: stateless, Messages: messages}}
	}
	for want, change := range map[string]func(*server.Config){
		"need a PostgreSQL database":  func(c *server.Config) { c.ClusterListen = "127.0.0.1:0" },
		"must begin with postgres://": func(c *server.Config) { c.Database = "localhost" },
		"no cluster address of its":   func(c *server.Config) { c.Database, c.NATS, c.ClusterAdvertise = unused, "nats://127.0.0.1", "a" },
		`are named "player"`:          func(c *server.Config) { c.Kinds = own("player", false) },
		"both durable and stateless":  func(c *server.Config) { c.Kinds = own("both", true) },
		"field coins is not exported": func(c *server.Config) { c.Kinds = own("shy", false, wallet{}) },
	} {
		c := config(t)
		change(&c)
		if _, err := server.Start(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
