package cli

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/pgtest"
	"github.com/orrery/orrery/internal/service/identity"
	"github.com/orrery/orrery/internal/skirmish"
	"github.com/orrery/orrery/internal/store"
)

func TestAGameMovesToPostgresAndBackWithItsTokens(t *testing.T) {
	url := pgtest.New(t, pgtest.Options{}).URL()
	t.Chdir(t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	key := func(location string) identity.Key {
		db, err := store.Open(t.Context(), location)
		must(err)
		defer db.Close()
		secret, err := db.Secret(t.Context(), "tokens")
		must(err)
		return secret
	}
	run := func(line string) (string, error) {
		var out strings.Builder
		cmd := rootCommand(skirmish.Game, nil)
		cmd.SetArgs(strings.Fields(strings.ReplaceAll(line, "URL", url)))
		cmd.SetOut(&out)
		cmd.SetErr(io.Discard)
		err := cmd.ExecuteContext(t.Context())
		return out.String(), err
	}
	token, err := key("orrery-data").Sign(identity.Bearer{Identity: mail.Identity{Player: 7, Name: "Zoë"}}, time.Now())
	must(err)

	for _, line := range []string{"backup a --json", "restore a --db URL --json", "backup --db URL b --json", "restore b --data back --json"} {
		out, err := run(line)
		must(err)
		var summary store.Summary
		if must(json.Unmarshal([]byte(out), &summary)); summary.Bytes == 0 {
			t.Errorf("%s printed %s", line, out)
		}
	}
	for _, location := range []string{url, "back"} {
		if who, err := key(location).Verify(token, time.Now()); err != nil || who.Player != 7 {
			t.Errorf("%s takes the token for %+v, %v", store.Describe(location), who, err)
		}
	}
	for line, want := range map[string]string{
		"backup c --data back":            "editions: 0), from data folder back\n",
		"backup a":                        "already exists",
		"backup d --data nowhere":         "holds no game",
		"backup d --db back":              "use --data",
		"backup d --db URL --data back":   "none of the others",
		"restore a --db URL":              "not empty",
		"restore back/orrery.db --data e": "not an Orrery backup",
	} {
		out, err := run(line)
		if err != nil {
			out = err.Error()
		}
		if !strings.Contains(out, want) {
			t.Errorf("%s said %q, want %q", line, out, want)
		}
	}
}
