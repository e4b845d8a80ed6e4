package store

import (
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/dispatch"
)

var update = flag.Bool("update", false, "rewrite the latest format's golden file")

const latestGolden = "testdata/v1.sql"

func TestFormatIsUnchanged(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	a, b := claim(t, s, "a"), claim(t, s, "b")
	commit(t, s, write(a, "one", ""), write(b, "dropped"))
	compactAll(t, s)
	first, second := write(claim(t, s, "a"), "three"), write(b, strings.Repeat("z", 130))
	first.Repin, first.Pinned, second.Truncate = true, true, true
	commit(t, s, first, second)
	check(t, s.PutContent(ctx, "abc", []byte("game")))
	_, err := s.NewPlayer(ctx, "Zoë")
	check(t, err)
	_, err = s.Secret(ctx, "tokens")
	check(t, err)
	execute(t, s, `UPDATE secrets SET value = zeroblob(length(value)); UPDATE goose_db_version SET tstamp = '2030-01-01 00:00:00'`)

	got := dump(t, s.reader)
	if *update {
		check(t, os.WriteFile(latestGolden, []byte(got), 0o644))
	}
	want, err := os.ReadFile(latestGolden)
	check(t, err)
	if got != strings.ReplaceAll(string(want), "\r", "") {
		t.Errorf("the format has changed, which needs a new migration and a new golden file:\n%s", got)
	}
}

func TestEveryPastFormatOpens(t *testing.T) {
	goldens, err := os.ReadDir("testdata")
	check(t, err)
	for _, golden := range goldens {
		text, err := os.ReadFile(filepath.Join("testdata", golden.Name()))
		check(t, err)
		dir := t.TempDir()
		db, err := sql.Open("sqlite", filepath.Join(dir, databaseFile))
		check(t, err)
		_, err = db.Exec(string(text))
		check(t, err)
		check(t, db.Close())

		s := open(t, dir)
		if c := wantJournal(t, s, "a", "one", "", "three"); !c.Pinned || c.Tenure != (dispatch.Tenure{Journal: 1, Epoch: 4}) {
			t.Errorf("%s: claimed %+v", golden.Name(), c)
		}
		wantJournal(t, s, "b", strings.Repeat("z", 130))
		archive, _ := s.Content(t.Context(), "abc")
		secret, _ := s.Secret(t.Context(), "tokens")
		player, _ := s.NewPlayer(t.Context(), "next")
		if string(archive) != "game" || string(secret) != strings.Repeat("\x00", 32) || player != 2 {
			t.Errorf("%s: content %q, secret %x, next player %d", golden.Name(), archive, secret, player)
		}
	}
}

// dump returns SQL that makes the database again.
func dump(t *testing.T, db *sql.DB) string {
	list := func(query string, args ...any) (values []string) {
		rows, err := db.Query(query, args...)
		check(t, err)
		var value string
		check(t, each(rows, func() error { values = append(values, value); return nil }, &value))
		return values
	}
	statements := list(`SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite_%' ORDER BY rowid`)
	for _, table := range list(`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%' ORDER BY name`) {
		values := strings.Join(list(`SELECT 'quote(' || name || ')' FROM pragma_table_info(?)`, table), ` || ', ' || `)
		statements = append(statements, list(fmt.Sprintf(`SELECT 'INSERT INTO %s VALUES (' || %s || ')' FROM %[1]s`, table, values))...)
	}
	return strings.ReplaceAll(strings.Join(statements, ";\n")+";\n", "\r", "")
}
