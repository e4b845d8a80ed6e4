package store

import (
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/dispatch"
	"github.com/orrery/orrery/internal/pgtest"
)

func benchBoth(b *testing.B, run func(b *testing.B, n *node, writes []*dispatch.Write)) {
	with := func(b *testing.B, location string) {
		n := start(b, location)
		var writes []*dispatch.Write
		for _, c := range n.claimAll(numbered(1000)) {
			writes = append(writes, write(c, strings.Repeat("x", 30)))
		}
		run(b, n, writes)
	}
	b.Run("sqlite", func(b *testing.B) { with(b, b.TempDir()) })
	b.Run("postgres", func(b *testing.B) { with(b, pgtest.New(b, pgtest.Options{Fsync: true}).URL()) })
}

// BenchmarkCommit adds a record to each of 1,000 journals, and compacts as a node does.
func BenchmarkCommit(b *testing.B) {
	benchBoth(b, func(b *testing.B, n *node, writes []*dispatch.Write) {
		for b.Loop() {
			n.commit(writes...)
			check(b, n.Compact(b.Context()))
		}
	})
}

// BenchmarkTakeover claims a lapsed node's 1,000 journals of 600 records, as
// many at once as a shard does. All are still in the tails, which is the worst case.
func BenchmarkTakeover(b *testing.B) {
	const records = 600
	benchBoth(b, func(b *testing.B, n *node, writes []*dispatch.Write) {
		for range records {
			n.commit(writes...)
		}
		for ids := numbered(len(writes)); b.Loop(); {
			n.lapse()
			n = join(b, n.Store)
			for at := 0; at < len(ids); at += dispatch.MaxClaims {
				for _, c := range n.claimAll(ids[at:min(at+dispatch.MaxClaims, len(ids))]) {
					if len(c.Journal) != records {
						b.Fatalf("read %d records", len(c.Journal))
					}
				}
			}
		}
	})
}
