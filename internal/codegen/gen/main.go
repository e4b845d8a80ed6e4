// Gen is `orrery gen` for this module's own schemas. The real command links their
// generated files, so it cannot be built while one of them is missing or stale.
//
//	go run ./internal/codegen/gen FILE.schema...
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/orrery/orrery/internal/codegen"
	"github.com/orrery/orrery/schema"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(files []string) error {
	if len(files) == 0 {
		return errors.New("usage: go run ./internal/codegen/gen FILE.schema")
	}
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return fmt.Errorf("finding the module: %w", err)
	}
	stockFile := filepath.Join(filepath.Dir(strings.TrimSpace(string(goMod))), "sensor", "stock.schema")
	src, err := os.ReadFile(stockFile)
	if err != nil {
		return err
	}
	stock, err := schema.Parse(stockFile, src)
	if err != nil {
		return err
	}
	for _, file := range files {
		job, imported := codegen.Job{Schema: file}, stock
		if full, _ := filepath.Abs(file); full == stockFile {
			imported = nil
		}
		if err := job.Run(imported); err != nil {
			return err
		}
	}
	return nil
}
