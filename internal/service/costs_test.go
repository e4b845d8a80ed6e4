package service

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOneAddressCannotHoldEveryLargeAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mux, read := http.NewServeMux(), make(chan struct{})
		NewAPI(mux, slog.Default(), time.Now).Handle(Op{ID: "large", Route: "GET /large", Access: Anyone, MaxAnswer: MaxHeld / 4}, "text/plain",
			func(http.ResponseWriter, *http.Request) { <-read })
		refused := func(address string) (n int) {
			statuses := make(chan int, 10)
			for range cap(statuses) {
				r, w := httptest.NewRequest(http.MethodGet, "/large", nil), httptest.NewRecorder()
				r.RemoteAddr = address
				go func() {
					mux.ServeHTTP(w, r)
					statuses <- w.Code
				}()
			}
			for synctest.Wait(); len(statuses) > 0; {
				if <-statuses == http.StatusTooManyRequests {
					n++
				}
			}
			return n
		}
		first, second := refused("192.0.2.1:5"), refused("192.0.2.2:5")
		close(read)
		if synctest.Wait(); first != 6 || second != 6 || refused("192.0.2.1:5") > 6 {
			t.Errorf("of ten calls, two addresses were refused %d and %d, or the first still is", first, second)
		}
	})
}

func TestMistakesInABodyCostNoMoreThanTheirSize(t *testing.T) {
	mux := http.NewServeMux()
	Route(NewAPI(mux, slog.Default(), time.Now), Op{ID: "name", Route: "POST /name", Access: Anyone},
		func(context.Context, Caller, *struct{ Body struct{ Name string } }) (Nothing, error) { return nil, nil })
	allocated := func(mistakes int) uint64 {
		body := `{"Name":"a secret"`
		for i := range mistakes {
			body += fmt.Sprintf(`,"%d":0`, i)
		}
		r, w := httptest.NewRequest(http.MethodPost, "/name", strings.NewReader(body+"}")), httptest.NewRecorder()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		mux.ServeHTTP(w, r)
		runtime.ReadMemStats(&after)
		if answer := w.Body.String(); strings.Count(answer, "unexpected property") != MaxMistakes || strings.Contains(answer, "secret") {
			t.Errorf("%d mistakes are answered in %d bytes: %.200s", mistakes, len(answer), answer)
		}
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(150), allocated(1500); many > 20*few {
		t.Errorf("150 mistakes allocate %d bytes, and 1,500 allocate %d", few, many)
	}
}
