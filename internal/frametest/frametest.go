// Package frametest damages saved frames, for fuzzing. Only tests import it.
package frametest

import (
	"encoding/binary"
	"slices"
)

// Damage returns a function that changes a copy of a frame by four bytes for each edit: which of its
// words, and then where in that and what byte. A frame is large and mostly unused room, in which a
// fuzzer would waste its time, so only the words that are not zero and their neighbours are counted.
func Damage(saved []byte) func(edits []byte) []byte {
	const word = 8
	var used []int
	for at := 0; at+word <= len(saved); at += word {
		if slices.Max(saved[max(at-2*word, 0):at+word]) != 0 {
			used = append(used, at)
		}
	}
	return func(edits []byte) []byte {
		damaged := slices.Clone(saved)
		for ; len(edits) >= 4; edits = edits[4:] {
			damaged[used[int(binary.LittleEndian.Uint16(edits))%len(used)]+int(edits[2]%word)] = edits[3]
		}
		return damaged
	}
}
