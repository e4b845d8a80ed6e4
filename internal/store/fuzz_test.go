package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/orrery/orrery/internal/alloctest"
)

// FuzzFormats reads the same bytes as a lane's tail, whose entries hold what a chunk does, and as a backup.
func FuzzFormats(f *testing.F) {
	f.Add(appendEntry(appendEntry(nil, 1, true, [][]byte{[]byte("one"), nil}), 300, false, [][]byte{make([]byte, 130)}))
	f.Add(binary.AppendUvarint([]byte(backupMagic+"\x01\x04"), maxField))
	for _, name := range []string{"testdata/v1.backup", latestBackup} {
		file := readFile(f, name)
		f.Add(file[:len(file)-sha256.Size])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		alloctest.AtMost(t, 1<<20+200*len(data), func() {
			_ = eachEntry(data, func(e entry) {
				records, err := splitRecords(e.records)
				if err != nil {
					return
				}
				var again entry
				check(t, eachEntry(appendEntry(nil, e.journal, e.truncate, records), func(e entry) { again = e }))
				if same, _ := splitRecords(again.records); again.journal != e.journal || again.truncate != e.truncate || !slices.EqualFunc(same, records, bytes.Equal) {
					t.Fatalf("%+v came back as %+v", e, again)
				}
			})
			sum := sha256.Sum256(data)
			summary, err := readBackup(bytes.NewReader(slices.Concat(data, sum[:])), func(_ int, of section, fields []any) error {
				if len(fields) != len(of.fields) {
					t.Fatalf("a row of %s has %d fields", of.table, len(fields))
				}
				return nil
			})
			if err == nil && summary.Bytes != int64(len(data)+len(sum)) {
				t.Fatalf("it stopped after %d bytes", summary.Bytes)
			}
		})
	})
}
