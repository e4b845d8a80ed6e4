package page

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"time"
)

// The cache only saves time, so nothing here fails: without it, each start links afresh.

// cacheFolder is empty for a user who has no cache.
func cacheFolder() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "orrery", "wasm-v1")
}

// readCache returns nil unless the build is there and whole.
func readCache(folder, key string) []byte {
	if folder == "" {
		return nil
	}
	file := filepath.Join(folder, key+".wasm.gz")
	gzipped, err := os.ReadFile(file)
	if err != nil || gunzip(io.Discard, gzipped) != nil {
		return nil
	}
	_ = os.Chtimes(file, time.Time{}, time.Now())
	return gzipped
}

// writeCache needs no lock: a reader that sees half a file fails gzip's checksum.
func writeCache(folder, key string, gzipped []byte) {
	if folder == "" || os.MkdirAll(folder, 0o755) != nil {
		return
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > MaxCacheAge {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
	_ = os.WriteFile(filepath.Join(folder, key+".wasm.gz"), gzipped, 0o644)
}

func gunzip(w io.Writer, gzipped []byte) error {
	r, err := gzip.NewReader(bytes.NewReader(gzipped))
	if err != nil {
		return err
	}
	_, err = io.Copy(w, r)
	return err
}
