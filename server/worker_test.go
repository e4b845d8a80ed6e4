package server_test

import (
	"io"
	"io/fs"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/server"
)

var worker = server.NewWorker(skirmish.Game)

func TestAnEmbeddedNodeAuditsItsHosts(t *testing.T) {
	t.Parallel()
	for name, given := range map[string]*server.Worker{"stock": nil, "own": worker} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := config(t)
			room, _ := fs.ReadFile(c.Game, "room.tmx")
			c.Worker, c.Game = given, fstest.MapFS{
				"room.tmx":    {Data: room},
				"orrery.toml": {Data: []byte("[bubbles.room]\nmap = 'room.tmx'\n[activities.gift]\nscript = 'gift.lua'\n")},
				"gift.lua": {Data: []byte(`local room = bubble("room")
					function main() wait(function() return room.host end) sleep(0.5) reward("crown", 1, { valuable = true }) end`)},
			}
			s := start(t, c)
			session := connect(t, s, signIn(t, s, "Ada"), "")
			session.Do(func(station *client.Station, _ time.Time) { station.Play("gift") })
			await(t, session, "the crown", func(s client.Status) bool { return s.Inventory["crown"] == 1 })
			response, err := http.Get(s.URL() + "/metrics")
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			if page, _ := io.ReadAll(response.Body); !regexp.MustCompile(`verdicts_total\{result="passed"\} [1-9]`).Match(page) {
				t.Errorf("the crown was paid, and no window has passed:\n%s", page)
			}
		})
	}

	both := config(t)
	both.Worker, both.Schema = worker, skirmish.Schema
	if _, err := server.Start(t.Context(), both); err == nil || !strings.Contains(err.Error(), "needs no Schema") {
		t.Errorf("a Config with both gave %v", err)
	}
}
