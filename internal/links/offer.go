package links

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/orrery/orrery/internal/links/framed"
)

// maxOffer is how much of a node's offer is read, in bytes.
const maxOffer = 16 << 10

// Fetch reads the offer at a URL.
func (c Client) Fetch(ctx context.Context, url string) (offer framed.Offer, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return offer, err
	}
	response, err := c.Do(request)
	if err != nil {
		return offer, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return offer, fmt.Errorf("status %d: is this an Orrery node?", response.StatusCode)
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxOffer)).Decode(&offer); err != nil {
		return offer, fmt.Errorf("%w: is this an Orrery node?", err)
	}
	return offer, nil
}
