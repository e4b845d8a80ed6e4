package node

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/orrery/orrery/internal/catalog"
	"github.com/orrery/orrery/internal/content"
	"github.com/orrery/orrery/internal/edge"
	"github.com/orrery/orrery/internal/page"
)

// Anyone can ask for an edition by its hash. These are how many that are not in
// memory one address may have loading at once, and may ask for in a second.
const (
	loadsPerAddress = 1
	loadsPerSecond  = 1
)

// pageGames finds the editions that pages ask for.
func (n *Node) pageGames() func(*http.Request, string) (*content.Game, error) {
	// One load is left for those who have signed in.
	rate, quota := edge.NewLimiter(loadsPerSecond), edge.NewQuota(loadsPerAddress, catalog.MaxLoads-1)
	return func(r *http.Request, hash string) (*content.Game, error) {
		ctx := context.WithoutCancel(r.Context()) // a load outlasts a caller who leaves, and the store bounds it
		if err := n.services.maps.Shown(ctx, hash); err != nil {
			return nil, err
		}
		if client := edge.Client(r); !n.line.Games.Has(hash) {
			release, ok := quota.Take(client, 1)
			if !ok {
				return nil, page.ErrBusy
			}
			defer release()
			if !rate.Allow(time.Now(), client) {
				return nil, page.ErrBusy
			}
		}
		switch edition, err := n.line.Games.Await(ctx, hash); {
		case errors.Is(err, catalog.ErrLoading):
			return nil, page.ErrBusy
		case err != nil:
			return nil, err
		default:
			return edition.Game, nil
		}
	}
}
