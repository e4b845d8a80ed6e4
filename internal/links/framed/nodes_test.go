package framed

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestWhichNodeIsChosen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var states map[string]string
		plan := Plan{Known: new(Known), Fetch: func(ctx context.Context, address string) (Offer, error) {
			switch state := states[strings.TrimSuffix(address, OfferPath)]; state {
			case "":
				return Offer{}, errors.New("refused")
			case "silent":
				<-ctx.Done()
				return Offer{}, ctx.Err()
			default:
				return Offer{Version: Version, Full: state == "full", Draining: state == "draining", Nodes: []string{"http://open", "%", "https://b"}}, nil
			}
		}}
		for _, c := range []struct {
			a, b, want string
			after      time.Duration
		}{
			{"up", "up", "a", 0},
			{"", "up", "b", 0},
			{"up", "up", "b", 0},
			{"up", "silent", "a", AskNextAfter},
			{"full", "up", "b", 0},
			{"full", "draining", "a", 0},
			{"full", "silent", "a", AskNextAfter},
			{"draining", "", "", 0},
			{"silent", "silent", "", AskNextAfter + HandshakeTimeout},
		} {
			states = map[string]string{"https://a": c.a, "https://b": c.b, "http://open": "up"}
			began, got := time.Now(), ""
			if chosen, err := plan.choose(t.Context(), &url.URL{Scheme: "https", Host: "a"}); err == nil {
				got = chosen.node.Host
				plan.Known.rank(chosen.node, true)
			}
			if got != c.want || time.Since(began) != c.after {
				t.Errorf("%+v: chose %q after %v", c, got, time.Since(began))
			}
		}
	})
}
