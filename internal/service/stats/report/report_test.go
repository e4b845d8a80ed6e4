package report_test

import (
	"bytes"
	"os"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/service/stats/report"
)

func FuzzDecode(f *testing.F) {
	frozen, err := os.ReadFile("../testdata/v1.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	for _, line := range report.Split(frozen) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		encode := func(e report.Entry) ([]byte, error) {
			return report.Encode(e.Source, time.UnixMilli(e.Received), e.Report)
		}
		e, err := report.Decode(line)
		if err != nil {
			return
		}
		first, err := encode(e)
		if err != nil { // escapes have taken it past MaxSize
			return
		}
		e, err = report.Decode(first)
		if second, _ := encode(e); err != nil || !bytes.Equal(first, second) || len(report.Split(first)) != 1 {
			t.Fatalf("%s came back as %s (%v)", first, second, err)
		}
	})
}
