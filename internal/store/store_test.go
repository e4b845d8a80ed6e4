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
)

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
		s := start(t, dir)
		s.commit(write(s.claim("a"), "acknowledged"))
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
	start(t, dir).wantJournal("a", "acknowledged")
}

func TestNewerDatabaseIsRefused(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		s := start(t, location)
		s.execute(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
		check(t, s.Close())
		if _, err := Open(t.Context(), location); !errors.Is(err, ErrTooNew) {
			t.Errorf("opening a newer database: %v", err)
		}
	})
}

func TestForeignFileIsRefused(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, databaseFile), bytes.Repeat([]byte("text "), 1000), 0o600))
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "not a database") {
		t.Errorf("opening a text file: %v", err)
	}
}

func TestContent(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		s, ctx := open(t, location), t.Context()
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
	})
}

func TestSecretsAreMadeOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		secret := func(name string) []byte {
			s := open(t, location)
			defer s.Close()
			value, err := s.Secret(t.Context(), name)
			check(t, err)
			return value
		}
		if first := secret("a"); len(first) != 32 || !bytes.Equal(first, secret("a")) || bytes.Equal(first, secret("b")) {
			t.Error("a secret must be 32 bytes, outlast a restart, and differ from others")
		}
	})
}

func TestPlayerNumbersAreNeverReused(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		s := start(t, location)
		for want := uint64(1); want <= 3; want++ {
			if got, err := s.NewPlayer(t.Context(), "O'Brien"); err != nil || got != want {
				t.Fatalf("player %d is %d, %v", want, got, err)
			}
			s.execute(`DELETE FROM players`)
		}
		if _, err := s.NewPlayer(t.Context(), strings.Repeat("x", MaxText+1)); !errors.Is(err, ErrTooLarge) {
			t.Errorf("an oversized name: %v", err)
		}
	})
}
