package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/bots"
	"github.com/orrery/orrery/internal/match/volley"
	"github.com/orrery/orrery/internal/service/identity"
	"github.com/orrery/orrery/internal/service/queue"
	"github.com/orrery/orrery/rollback"
	"github.com/orrery/orrery/sensor"
	"github.com/orrery/orrery/services"
)

// startMatch has three bots queue for a match and join it, and returns its ID.
func startMatch(ctx context.Context, t *testing.T, o bots.Options) string {
	var sessions []*client.Session
	var guest *services.Client
	var ticket queue.Ticket
	var err error
	for range 3 {
		if guest, err = o.Servers.Guest(ctx, "Bot"); err != nil {
			t.Fatal(err)
		}
		sessions = append(sessions, o.Connect(guest))
		t.Cleanup(sessions[len(sessions)-1].Close)
		if ticket, err = services.Call[queue.Ticket](ctx, guest, "POST /v1/me/ticket", queue.Wish{Playlist: "volley"}); err != nil {
			t.Fatal(err)
		}
	}
	for looks := time.Tick(100 * time.Millisecond); ticket.Game == nil; <-looks {
		if ticket, err = services.Call[queue.Ticket](ctx, guest, "GET /v1/me/ticket", nil); err != nil || ticket.State == queue.Failed {
			t.Fatalf("the ticket is %+v: %v", ticket, err)
		}
	}
	for _, session := range sessions {
		session.Do(func(station *client.Station, _ time.Time) { _ = station.JoinMatch(ticket.Game.ID) })
	}
	return ticket.Game.ID
}

// serveVolley runs a node until the test ends, and returns its URL.
func serveVolley(t *testing.T) string {
	ctx, interrupt := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	served := make(chan error, 1)
	go func() {
		served <- execute(ctx, stdout, t.Output(), "serve", "../internal/ordeal/testdata/volley", "--listen", "127.0.0.1:0", "--data", t.TempDir())
		stdout.Close()
	}()
	t.Cleanup(func() {
		interrupt()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	line, _ := bufio.NewReader(printed).ReadString('\n')
	_, url, _ := strings.Cut(strings.TrimSpace(line), " at ")
	return url
}

var volleyGame = client.Game{Schema: sensor.Schema, Modes: []rollback.Mode{volley.Mode(60)}}

// ask runs one of a game's commands on a node, and returns its report.
func ask[Report any](ctx context.Context, game client.Game, url string, args ...string) (report Report, err error) {
	var out strings.Builder
	cmd := rootCommand(game, nil)
	cmd.SetArgs(append(args, "--server", url, "--json"))
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	if err = cmd.ExecuteContext(ctx); err == nil {
		err = json.Unmarshal([]byte(out.String()), &report)
	}
	return report, err
}

func TestWatchCommand(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	url := serveVolley(t)
	servers, err := identity.ParseServers([]string{url})
	if err != nil {
		t.Fatal(err)
	}
	game := volleyGame
	watch := func(id string) (matchReport, error) { return ask[matchReport](ctx, game, url, "watch", id) }

	played := startMatch(ctx, t, bots.Options{Game: game, Servers: servers})
	report, err := watch(played)
	if err != nil || report.Verdict != rollback.Finished || report.Ticks != 60 || len(report.Seats) != 3 || report.Seats[0].Rank == nil {
		t.Errorf("it reports %+v (%v)", report, err)
	}
	game.Modes = []rollback.Mode{{Name: "volley", Input: volley.Input, New: cheating}}
	for id, want := range map[string]string{played: "out of sync at tick", "00000000000000ab": "there is no such match", "final": "is not a match's ID"} {
		if _, err := watch(id); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("watching %s gives %v", id, err)
		}
	}
}
