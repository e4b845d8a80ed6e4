package mesh

import (
	"bytes"
	"testing"
)

// FuzzBatch opens some bytes as a stranger would send them, and as a node with the key would.
func FuzzBatch(f *testing.F) {
	s := newSeal(derive([]byte("secret"), "batches"))
	f.Add([]byte("\x07\x00\x00\x00\x00\x00\x00\x00\x01\x03ada\x02hi\x00\x05th"))
	f.Add(s.close(nil, batch{from: "ada", records: []byte("\x02hi")}, "another"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if b, err := s.open(bytes.Clone(data), "bo"); err == nil {
			t.Fatalf("a stranger's batch was opened: %+v", b)
		}
		start := [clearSize]byte{version}
		b, err := s.open(s.aead.Seal(start[:], start[1:], data, []byte("bo")), "bo")
		if err != nil {
			return
		}
		again, err := s.open(s.close(nil, b, "bo"), "bo")
		if err != nil || again.from != b.from || again.number != b.number || again.hail != b.hail || !bytes.Equal(again.records, b.records) {
			t.Fatalf("%+v came back as %+v, %v", b, again, err)
		}
		size := 0
		for record := range b.all {
			size += 1 + cap(record)
		}
		if size > len(b.records) {
			t.Fatalf("%d bytes hold records of %d", len(b.records), size)
		}
	})
}
