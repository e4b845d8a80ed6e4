package store

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// The blobs, whose version is the database's. Every number is an unsigned varint.
//
//	records = { length, bytes }
//	entries = { journal, 2 × length of records + 1 if it truncates, records }

var errDamaged = errors.New("the stored journal is damaged")

// entry is one write in a lane's tail, or several merged.
type entry struct {
	journal  int64
	truncate bool
	records  []byte
}

// merge adds a later entry for the same journal, copying its records.
func (e *entry) merge(later entry) {
	if later.truncate {
		e.truncate, e.records = true, e.records[:0]
	}
	e.records = append(e.records, later.records...)
}

func appendEntry(entries []byte, journal int64, truncate bool, records [][]byte) []byte {
	var header uint64
	for _, record := range records {
		lengthBytes := (bits.Len(uint(len(record))|1) + 6) / 7
		header += 2 * uint64(lengthBytes+len(record))
	}
	if truncate {
		header++
	}
	entries = binary.AppendUvarint(entries, uint64(journal))
	entries = binary.AppendUvarint(entries, header)
	for _, record := range records {
		entries = append(binary.AppendUvarint(entries, uint64(len(record))), record...)
	}
	return entries
}

func eachEntry(entries []byte, visit func(entry)) error {
	for len(entries) > 0 {
		journal, n := binary.Uvarint(entries)
		if n <= 0 {
			return errDamaged
		}
		header, m := binary.Uvarint(entries[n:])
		if m <= 0 || header/2 > uint64(len(entries)-n-m) {
			return errDamaged
		}
		entries = entries[n+m:]
		visit(entry{int64(journal), header%2 == 1, entries[:header/2]})
		entries = entries[header/2:]
	}
	return nil
}

func splitRecords(records []byte) ([][]byte, error) {
	var journal [][]byte
	for len(records) > 0 {
		length, n := binary.Uvarint(records)
		if n <= 0 || length > uint64(len(records)-n) {
			return nil, errDamaged
		}
		end := n + int(length)
		journal, records = append(journal, records[n:end:end]), records[end:]
	}
	return journal, nil
}
