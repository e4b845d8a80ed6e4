package leaderboard

import "testing"

func FuzzCounts(f *testing.F) {
	f.Add((&counts{0: 1, 7: -300, fanOut - 1: 1 << 40}).encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second counts
		if first.add(data) == nil && (second.add(first.encode()) != nil || first != second) {
			t.Fatalf("%v came back as %v", first, second)
		}
	})
}
