package store

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(t.Context(), dir)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func execute(t testing.TB, s *Store, query string) {
	t.Helper()
	_, err := s.writer.Exec(query)
	check(t, err)
}

func TestFolderIsDurableAndPrivateWhateverItsName(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "données #1 50%", "a&b=c")
	var mode string
	var synchronous int
	const settings = `SELECT * FROM pragma_journal_mode, pragma_synchronous`
	check(t, open(t, dir).writer.QueryRow(settings).Scan(&mode, &synchronous))
	if mode != "wal" || synchronous != 2 {
		t.Errorf("journal_mode is %s and synchronous is %d", mode, synchronous)
	}
	info, err := os.Stat(filepath.Join(dir, databaseFile+"-wal"))
	check(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the log's mode is %v", info.Mode())
	}
}

func TestSecondProcessIsRefusedUntilTheFirstIsKilled(t *testing.T) {
	if dir := os.Getenv("ORRERY_TEST_HOLD"); dir != "" {
		s := open(t, dir)
		commit(t, s, write(claim(t, s, "a"), "acknowledged"))
		fmt.Println("holding")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	dir := t.TempDir()
	first := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	first.Env = append(os.Environ(), "ORRERY_TEST_HOLD="+dir)
	_, err := first.StdinPipe()
	check(t, err)
	output, err := first.StdoutPipe()
	check(t, err)
	check(t, first.Start())
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "holding\n" {
		t.Fatalf("the first process said %q", line)
	}
	if _, err := Open(t.Context(), dir); !errors.Is(err, ErrLocked) || !strings.Contains(err.Error(), dir) {
		t.Errorf("opening a folder in use: %v", err)
	}
	check(t, first.Process.Kill())
	_ = first.Wait()
	wantJournal(t, open(t, dir), "a", "acknowledged")
}

func TestNewerOrForeignDatabaseIsRefused(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	execute(t, s, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	check(t, s.Close())
	if _, err := Open(t.Context(), dir); !errors.Is(err, ErrTooNew) {
		t.Errorf("opening a newer database: %v", err)
	}
	check(t, os.WriteFile(filepath.Join(dir, databaseFile), bytes.Repeat([]byte("text "), 1000), 0o600))
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "not a database") {
		t.Errorf("opening a text file: %v", err)
	}
}

func TestContent(t *testing.T) {
	s, ctx := open(t, t.TempDir()), t.Context()
	check(t, s.PutContent(ctx, "abc", []byte("first")))
	check(t, s.PutContent(ctx, "abc", []byte("second")))
	check(t, s.PutContent(ctx, "empty", nil))
	for hash, want := range map[string]string{"abc": "first", "empty": ""} {
		if got, err := s.Content(ctx, hash); err != nil || string(got) != want {
			t.Errorf("content %s is %q, %v", hash, got, err)
		}
	}
	if _, err := s.Content(ctx, "other"); !errors.Is(err, ErrNotFound) {
		t.Errorf("missing content: %v", err)
	}
	if err := s.PutContent(ctx, "big", make([]byte, MaxContent+1)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("oversized content: %v", err)
	}
}

func TestSecretsAreMadeOnce(t *testing.T) {
	dir := t.TempDir()
	secret := func(name string) []byte {
		s := open(t, dir)
		defer s.Close()
		value, err := s.Secret(t.Context(), name)
		check(t, err)
		return value
	}
	if first := secret("a"); len(first) != 32 || !bytes.Equal(first, secret("a")) || bytes.Equal(first, secret("b")) {
		t.Error("a secret must be 32 bytes, outlast a restart, and differ from others")
	}
}

func TestPlayerNumbersAreNeverReused(t *testing.T) {
	s := open(t, t.TempDir())
	for want := uint64(1); want <= 3; want++ {
		if got, err := s.NewPlayer(t.Context(), "O'Brien"); err != nil || got != want {
			t.Fatalf("player %d is %d, %v", want, got, err)
		}
		execute(t, s, `DELETE FROM players`)
	}
	if _, err := s.NewPlayer(t.Context(), strings.Repeat("x", MaxPlayerName+1)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("an oversized name: %v", err)
	}
}
