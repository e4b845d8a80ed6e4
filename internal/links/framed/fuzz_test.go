package framed

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// FuzzOffer has every node make the same offer, and checks where that leads a dialer.
func FuzzOffer(f *testing.F) {
	f.Add([]byte(`{"version":1,"udp_port":7350,"certificate_hashes":["` + strings.Repeat("ab", hashSize) + `"]}`))
	f.Add([]byte(`{"version":1,"draining":true,"nodes":["https://b.example:1/x?y","http://c.example","https://u:p@[::1]"]}`))
	f.Add([]byte(`{"version":1,"full":true,"udp_port":1,"nodes":["https://localhost"]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var asked atomic.Int32
		private := func(address, scheme string) {
			if u, err := url.Parse(address); err != nil || u.Scheme != scheme || u.User != nil || u.RawQuery != "" {
				t.Errorf("the dialer went to %q", address)
			}
		}
		plan := Plan{
			ServerURL: "https://home.example", Known: new(Known),
			Fetch: func(_ context.Context, address string) (offer Offer, err error) {
				asked.Add(1)
				private(address, "https")
				return offer, json.Unmarshal(text, &offer)
			},
			UDP: func(context.Context, Endpoint) (*Link, error) { return nil, errors.ErrUnsupported },
			WebSocket: func(_ context.Context, address string) (*Link, error) {
				private(address, "wss")
				return nil, errors.ErrUnsupported
			},
		}
		if _, err := plan.Dial(t.Context()); err == nil || asked.Load() > maxKnown+1 || len(plan.Known.nodes) > maxKnown+1 {
			t.Fatalf("it asked %d nodes, and remembers %d: %v", asked.Load(), len(plan.Known.nodes), err)
		}
	})
}
