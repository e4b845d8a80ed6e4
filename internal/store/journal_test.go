package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/dispatch"
)

func TestStaleWritesAreRefusedAndTheRestCommitted(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		s := start(t, location)
		stale, other := s.claim("a"), s.claim("b")
		writes := []*dispatch.Write{
			write(other, "b"),
			write(s.claim("a"), "fresh"),
			{Tenure: stale.Tenure, Truncate: true, Repin: true, Pinned: true, Records: [][]byte{{1}}},
			{Tenure: stale.Tenure, Truncate: true, Remove: true},
		}
		s.commit(writes...)
		for i, w := range writes {
			if w.Refused != (i >= 2) {
				t.Errorf("write %d: refused is %v", i, w.Refused)
			}
		}
		s.wantJournal("b", "b")
		if s.wantJournal("a", "fresh").Pinned {
			t.Error("a stale write pinned the actor")
		}
	})
}

func TestRemovalLeavesNothingAndItsEpochIsNotReused(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		s := start(t, location)
		old := s.claim("a")
		s.commit(write(old, "in a chunk"))
		s.compactAll()
		s.commit(write(old, "in the tail"))
		s.commit(&dispatch.Write{Tenure: old.Tenure, Truncate: true, Remove: true})
		s.compactAll()
		if rows := s.count("actors") + s.count("chunks") + s.count("tail"); rows != 0 {
			t.Errorf("%d rows are left", rows)
		}
		check(t, s.Close())

		s = start(t, location)
		again, late := s.wantJournal("a"), write(old, "late")
		if s.commit(late); !late.Refused || again.Tenure.Epoch <= old.Tenure.Epoch {
			t.Errorf("epoch %d followed %d, and refused is %v", again.Tenure.Epoch, old.Tenure.Epoch, late.Refused)
		}
	})
}

func TestPinsKeepAnyKey(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		s := start(t, location)
		want := []actor.ID{id(""), id("007"), id("a\x00b"), id("a\x00c"), id("é'; --"), id("\xff")}
		for _, id := range append(want, id("unpinned")) {
			s.commit(&dispatch.Write{Tenure: s.claim(id.Key).Tenure, Repin: true, Pinned: true})
		}
		s.commit(&dispatch.Write{Tenure: s.claim("unpinned").Tenure, Repin: true})
		s.wantOrphans()
		s.lapse()
		s.wantOrphans(want...)
		if some, err := s.Orphans(t.Context(), 2); err != nil || len(some) != 2 {
			t.Errorf("two orphans are %q, %v", some, err)
		}
	})
}

func TestJournalsMatchAModel(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		const actors = 3 * laneCount
		s, random := start(t, location), rand.New(rand.NewPCG(1, 2))
		claims, model := s.claimAll(numbered(actors)), make([][]string, actors)
		for step := range 200 {
			var writes []*dispatch.Write
			chosen := random.Perm(actors)[:1+random.IntN(12)]
			for _, i := range chosen {
				var records []string
				for range random.IntN(3) {
					records = append(records, strings.Repeat(fmt.Sprint(step), random.IntN(100)))
				}
				w := write(claims[i], records...)
				if w.Truncate = random.IntN(8) == 0; w.Truncate {
					model[i] = nil
				}
				model[i] = append(model[i], records...)
				w.Remove = len(model[i]) == 0
				writes = append(writes, w)
			}
			s.commit(writes...)
			if random.IntN(15) == 0 {
				s.compactAll()
			}
			for n, i := range chosen {
				if n == 0 || writes[n].Remove {
					claims[i] = s.wantJournal(strconv.Itoa(i), model[i]...)
				}
			}
		}
		for i, c := range s.claimAll(numbered(actors)) {
			if !holds(c, model[i]...) {
				t.Errorf("journal %d is %q, want %q", i, c.Journal, model[i])
			}
		}
	})
}

func TestOnlyLongTailsAreCompactedEvenAcrossARestart(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		half := strings.Repeat("x", maxTailBytes/2)
		for _, wantChunks := range []int{0, 1} {
			s := start(t, location)
			s.commit(write(s.claim("a"), half))
			check(t, s.Compact(t.Context()))
			if chunks, tail := s.count("chunks"), s.count("tail"); chunks != wantChunks || tail != 1-wantChunks {
				t.Errorf("%d chunks and %d rows of tail", chunks, tail)
			}
			check(t, s.Leave(t.Context(), s.id))
			check(t, s.Close())
		}
		start(t, location).wantJournal("a", half, half)
	})
}

func TestFullDiskStoresNothingAndRecovers(t *testing.T) {
	s, big := start(t, t.TempDir()), strings.Repeat("x", 1<<16)
	writes := []*dispatch.Write{write(s.claim("a"), "small"), write(s.claim("b"), big)}
	s.execute(`PRAGMA max_page_count = 1`)
	if err := s.try(writes...); err == nil || !strings.Contains(err.Error(), "full") {
		t.Fatalf("committing to a full disk: %v", err)
	}
	s.execute(`PRAGMA max_page_count = 100000`)
	s.commit(writes...)
	s.wantJournal("a", "small")
	s.wantJournal("b", big)
}

func TestDamageSpoilsOnlyItsOwnClaims(t *testing.T) {
	onBoth(t, func(t *testing.T, location string) {
		s := start(t, location)
		claims := s.claimAll(numbered(3))
		s.execute(`INSERT INTO chunks (journal, records) VALUES ($1, $2)`, claims[0].Tenure.Journal, []byte{5, 255})
		s.execute(`INSERT INTO tail (lane, entries) VALUES ($1, $2)`, laneOf(claims[1].Tenure.Journal), []byte{2, 64})
		for i, c := range s.claimAll(numbered(3)) {
			if errors.Is(c.Err, errDamaged) != (i < 2) {
				t.Errorf("claim %d: %v", i, c.Err)
			}
		}
	})
}

// BenchmarkClaimAnHour claims a journal of 7,200 records, written in step with
// those of 20,000 actors, when the tails are at their longest. To save 4 GB,
// only the 1,250 actors in its lane write the part that is already in chunks.
func BenchmarkClaimAnHour(b *testing.B) {
	const actors, records, perCommit = 20_000, 7_200, 800
	s := start(b, b.TempDir())
	var all, lane []*dispatch.Write
	for i, c := range s.claimAll(numbered(actors)) {
		all = append(all, write(c, strings.Repeat("x", 30)))
		if i%laneCount == 0 {
			lane = append(lane, all[i])
		}
	}
	inTail := maxTailBytes / 35 / len(lane)
	for range records - inTail {
		s.commit(lane...)
		check(b, s.Compact(b.Context()))
	}
	s.compactAll()
	for range inTail {
		for some := range slices.Chunk(all, perCommit) {
			s.commit(some...)
		}
	}
	for i := 0; b.Loop(); i++ {
		if got := len(s.claim(strconv.Itoa(i * 37 * laneCount % actors)).Journal); got != records {
			b.Fatalf("read %d records", got)
		}
	}
}
