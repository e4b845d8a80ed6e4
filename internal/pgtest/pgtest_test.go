package pgtest

import (
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestOptionsRestartAndClose(t *testing.T) {
	s := New(t, Options{Fsync: true, Prefix: []string{"sh", "-c", `exec "$@" -c cluster_name=prefixed`, "sh"}})
	settings := func(url string) (value string, err error) {
		conn, err := pgx.Connect(t.Context(), url)
		if err != nil {
			return "", err
		}
		defer conn.Close(t.Context())
		err = conn.QueryRow(t.Context(), `SELECT current_setting('fsync') || ' ' || current_setting('cluster_name')`).Scan(&value)
		return value, err
	}
	first := s.PID()
	Require(t, s.Restart())
	if got, err := settings(s.URL()); err != nil || got != "on prefixed" || s.PID() == first {
		t.Errorf("after a restart, process %d says %q, %v", s.PID(), got, err)
	}
	if _, err := settings(strings.Replace(s.URL(), s.password, "wrong", 1)); err == nil {
		t.Error("a wrong password was accepted")
	}
	Require(t, s.Close())
	if _, err := os.Stat(s.dir); err == nil || s.PID() != 0 {
		t.Error("closing left the folder or the process")
	}
}
