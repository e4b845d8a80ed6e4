package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
)

const (
	maxAnswer    = 1 << 20
	answerWithin = 2 * MaxUpload
)

// Client asks the node at a URL.
type Client struct{ Server, Key string }

// Deploy makes the game in an archive current.
func (c Client) Deploy(ctx context.Context, archive []byte) (Result, error) {
	return call[Result](ctx, c, http.MethodPost, deploymentsPath, archive)
}

// Rollback goes back to the version of a numbered deployment or, for zero, the one before the current.
func (c Client) Rollback(ctx context.Context, to uint64) (Result, error) {
	return call[Result](ctx, c, http.MethodPost, rollbackPath+"?to="+strconv.FormatUint(to, 10), nil)
}

// History lists the latest deployments.
func (c Client) History(ctx context.Context) (History, error) {
	return call[History](ctx, c, http.MethodGet, deploymentsPath, nil)
}

func call[T any](ctx context.Context, c Client, method, path string, body []byte) (answer T, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.Server+path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+c.Key)
	if body != nil {
		request.Header.Set("Expect", "100-continue") // so that a wrong key costs no upload
	}
	// Following a redirect would turn a deploy into a GET, which succeeds.
	web := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := web.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(io.LimitReader(response.Body, maxAnswer))
	var problem struct{ Detail string }
	if response.StatusCode == http.StatusOK && decoder.Decode(&answer) == nil {
		return answer, nil
	}
	if decoder.Decode(&problem) == nil && problem.Detail != "" {
		return answer, errors.New(problem.Detail)
	}
	return answer, fmt.Errorf("%s answered %s: is it an Orrery node?", c.Server, response.Status)
}
