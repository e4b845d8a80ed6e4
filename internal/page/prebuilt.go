package page

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Prebuilt is a station that was compiled ahead of time, for a machine without Go.
type Prebuilt struct{ station }

// LoadPrebuilt reads station.wasm and wasm_exec.js from a folder.
func LoadPrebuilt(dir string) (*Prebuilt, error) {
	wasm, wasmErr := os.ReadFile(filepath.Join(dir, "station.wasm"))
	loader, loaderErr := os.ReadFile(filepath.Join(dir, "wasm_exec.js"))
	if err := errors.Join(wasmErr, loaderErr); err != nil {
		return nil, fmt.Errorf("the page's prebuilt station: %w", err)
	}
	gzipped, err := compress(wasm)
	return &Prebuilt{station{key: fmt.Sprintf("%.12x", sha256.Sum256(slices.Concat(wasm, loader))), gzipped: gzipped, loader: loader}}, err
}
