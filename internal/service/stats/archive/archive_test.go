package archive

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/blob"
)

func TestABlobIsNotUnpackedWithoutEnd(t *testing.T) {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write(make([]byte, MaxSegment+1))
	_ = w.Close()
	blobs, err := blob.Open(t.Context(), t.TempDir(), nil)
	if err == nil {
		err = blobs.Put(t.Context(), segment{}.name(), packed.Bytes())
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, err := (Archive{Blobs: blobs}).get(t.Context(), segment{}); err == nil || !strings.Contains(err.Error(), "more than the limit of 4 MiB") {
		t.Errorf("got %v", err)
	}
}
