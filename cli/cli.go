// Package cli holds Orrery's commands, a file each.
package cli

import (
	"encoding/json"
	"io"
)

// writeJSON prints what a command reports under --json.
func writeJSON(w io.Writer, report any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}
