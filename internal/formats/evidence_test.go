package formats_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/orrery/orrery/internal/audit"
)

// The file is a case's evidence, as an operator saved it. It must always open, though only its own build can judge it.
func TestSavedEvidenceOpens(t *testing.T) {
	data, err := os.ReadFile("testdata/v1/teleport.evidence")
	if err != nil {
		t.Fatal(err)
	}
	var e audit.Evidence
	if err := e.Unmarshal(data); err != nil {
		t.Fatal(err)
	}
	if e.Host != 1 || e.Seal.Window != 1 || e.Seal.Tick != 120 || int(e.Seal.Size) != len(e.Window) || len(e.Reports) == 0 {
		t.Errorf("it is read as player %d's, with %d reports, %d bytes and the seal %+v", e.Host, len(e.Reports), len(e.Window), e.Seal)
	}
	if !bytes.Equal(e.Marshal(), data) {
		t.Error("it is written back differently")
	}
}
