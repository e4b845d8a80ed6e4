package services

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

// FuzzAnswer reads a server's words as a stream of events, and as a refusal.
func FuzzAnswer(f *testing.F) {
	f.Add(":\n\nevent: chat\ndata: {\"text\":\"hi\"}\n\nevent: end\ndata: {}\n\n", "")
	f.Add(`{"detail":"no","code":"banned","errors":[{"location":"body.name","message":"too long"}]}`, "5")
	f.Fuzz(func(t *testing.T, body, retryAfter string) {
		silence := time.NewTimer(streamSilence)
		defer silence.Stop()
		_ = readEvents(strings.NewReader(body), silence, func(e Event) bool {
			if e.Topic == "end" || strings.Contains(e.Topic+string(e.Data), "\n") || !strings.Contains(body, "data") {
				t.Fatalf("it yields %q", e)
			}
			return true
		})
		refusal := readError(&http.Response{
			StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {retryAfter}}, Body: io.NopCloser(strings.NewReader(body)),
		})
		if !refusal.Temporary() || refusal.RetryAfter < 0 || refusal.RetryAfter > 24*time.Hour || len(refusal.Detail) > 4*len(body) {
			t.Fatalf("the refusal is %+v", refusal)
		}
	})
}
