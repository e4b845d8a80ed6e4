package bots

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/identity"
	"github.com/orrery/orrery/internal/standin"
	"github.com/orrery/orrery/transport"
	"github.com/orrery/orrery/transport/native"
)

const (
	// SteerEvery is how often a crew looks at its stations.
	SteerEvery = 100 * time.Millisecond

	// signInFor is how long a bot keeps trying to reach a server that is not there.
	signInFor = 10 * time.Second
)

// Options describes a crew that plays over real links.
type Options struct {
	Game     client.Game
	Servers  []string // tried in turn
	Protocol string   // empty for the best that works
	Activity string
	Players  int

	// Progress is told each new objective.
	Progress func(objective string)
}

// Play has one fireteam of bots play an activity. If the context ends first, it is stuck.
func Play(ctx context.Context, o Options) (Report, error) {
	sessions := make([]*client.Session, o.Players)
	for i := range sessions {
		session, err := Connect(ctx, o.Game, o.Servers, o.Protocol, fmt.Sprintf("Bot %d", i+1))
		if err != nil {
			return Report{}, err
		}
		defer session.Close()
		sessions[i] = session
	}

	crew := NewCrew(o.Activity, o.Players)
	ticker := time.NewTicker(SteerEvery)
	defer ticker.Stop()
	for objective := ""; !crew.Done() && ctx.Err() == nil; <-ticker.C {
		for i, session := range sessions {
			session.Do(func(station *client.Station, now time.Time) { crew.Steer(now, i, station) })
		}
		if next := crew.Objective(); next != objective && next != "" {
			objective = next
			o.Progress(objective)
		}
	}
	return crew.Report(time.Now())
}

// Connect signs a new guest in, and starts a station that a bot plays.
func Connect(ctx context.Context, game client.Game, servers []string, protocol, name string) (*client.Session, error) {
	guest, err := signIn(ctx, servers, name)
	if err != nil {
		return nil, err
	}
	game, bot := standin.Wrap(game, rand.Uint64())
	var dials atomic.Uint32
	return client.Connect(client.Config{Game: game, Token: guest.Token, Bot: bot}, func(ctx context.Context) (transport.Link, error) {
		server := servers[int(dials.Add(1)-1)%len(servers)]
		return native.Dialer(server, native.Options{Protocol: protocol})(ctx)
	}), nil
}

func signIn(ctx context.Context, servers []string, name string) (identity.Guest, error) {
	ctx, cancel := context.WithTimeout(ctx, signInFor)
	defer cancel()
	for attempt := 0; ; attempt++ {
		server := servers[attempt%len(servers)]
		guest, again, err := requestGuest(ctx, server, name)
		if err == nil {
			return guest, nil
		}
		if again {
			select {
			case <-time.After(SteerEvery * 3):
				continue
			case <-ctx.Done():
			}
		}
		return guest, fmt.Errorf("signing in at %s: %w", server, err)
	}
}

func requestGuest(ctx context.Context, server, name string) (guest identity.Guest, again bool, err error) {
	body, err := json.Marshal(map[string]string{"name": name})
	if err != nil {
		return guest, false, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(server, "/")+identity.GuestPath, bytes.NewReader(body))
	if err != nil {
		return guest, false, err
	}
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return guest, true, err
	}
	defer response.Body.Close()
	if code := response.StatusCode; code != http.StatusOK {
		return guest, code == http.StatusTooManyRequests || code >= http.StatusInternalServerError, fmt.Errorf("the server answered %s", response.Status)
	}
	err = json.NewDecoder(io.LimitReader(response.Body, 2*identity.MaxRequest)).Decode(&guest)
	return guest, true, err
}
