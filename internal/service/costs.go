package service

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/orrery/orrery/internal/edge"
)

// Limits on the bytes that calls under way hold, for each route with a large body or answer.
const (
	MaxHeld    = 128 << 20 // for one address
	MaxAllHeld = 1 << 30
)

// Limits on what a caller is told of a request that does not fit its route's schema.
const (
	MaxMistakes = 16
	maxLocation = 200 // bytes
)

// hold puts a limit on a route that players can call, if each call may hold much memory.
func hold(op Op, next http.HandlerFunc) http.HandlerFunc {
	size := cmp.Or(op.MaxAnswer, op.MaxBody)
	if size == 0 || op.Access != Anyone && op.Access != Player {
		return next
	}
	quota := edge.NewQuota(MaxHeld, MaxAllHeld)
	return func(w http.ResponseWriter, r *http.Request) {
		release, ok := quota.Take(edge.Client(r), size)
		if !ok {
			TryLater(http.StatusTooManyRequests, time.Second, "too many of these are under way").Write(w)
			return
		}
		defer release()
		next(w, r)
	}
}

// abridge shortens huma's list of mistakes. Each quotes the whole object that
// it is in, so the answer would grow as the square of the request.
func abridge(_ huma.Context, _ string, answer any) (any, error) {
	problem, ok := answer.(*huma.ErrorModel)
	if !ok {
		return answer, nil
	}
	short := *problem
	short.Errors = nil
	for _, e := range problem.Errors[:min(len(problem.Errors), MaxMistakes)] {
		location := e.Location[:min(len(e.Location), maxLocation)]
		short.Errors = append(short.Errors, &huma.ErrorDetail{Message: e.Message, Location: strings.ToValidUTF8(location, "")})
	}
	return &short, nil
}
