// Package sharedtest finds the test data that is kept outside the repository,
// in a folder named shared beside it. Only tests import it.
package sharedtest

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the absolute path of a file or folder under ../shared. It skips
// the test when that is absent.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	root, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for !exists(filepath.Join(root, "go.mod")) {
		if filepath.Dir(root) == root {
			t.Fatal("the test is not running inside the repository")
		}
		root = filepath.Dir(root)
	}
	path := filepath.Join(root, "..", "shared", filepath.Join(elem...))
	if !exists(path) {
		t.Skipf("%s is absent: this data is kept outside the repository", path)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
