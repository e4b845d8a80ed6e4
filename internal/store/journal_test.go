package store

import (
	"bytes"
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

func id(key string) actor.ID { return actor.ID{Kind: "test", Key: key} }

func claimAll(t testing.TB, s *Store, count int) []dispatch.Claim {
	t.Helper()
	ids := make([]actor.ID, count)
	for i := range ids {
		ids[i] = id(strconv.Itoa(i))
	}
	claims, err := s.Claim(t.Context(), ids)
	check(t, err)
	return claims
}

func claim(t testing.TB, s *Store, key string) dispatch.Claim {
	t.Helper()
	claims, err := s.Claim(t.Context(), []actor.ID{id(key)})
	check(t, err)
	return claims[0]
}

func write(c dispatch.Claim, records ...string) *dispatch.Write {
	w := &dispatch.Write{Tenure: c.Tenure}
	for _, record := range records {
		w.Records = append(w.Records, []byte(record))
	}
	return w
}

func commit(t testing.TB, s *Store, writes ...*dispatch.Write) {
	t.Helper()
	check(t, s.Commit(t.Context(), writes))
}

func compactAll(t testing.TB, s *Store) {
	t.Helper()
	check(t, s.transact(t.Context(), func(tx transaction) (err error) {
		for lane := range laneCount {
			err = errors.Join(err, compact(tx, lane))
		}
		return err
	}))
}

func wantJournal(t testing.TB, s *Store, key string, records ...string) dispatch.Claim {
	t.Helper()
	c := claim(t, s, key)
	if c.Err != nil || !slices.EqualFunc(c.Journal, write(c, records...).Records, bytes.Equal) {
		t.Fatalf("the journal of %q is %q, %v; want %q", key, c.Journal, c.Err, records)
	}
	return c
}

func count(t testing.TB, s *Store, table string) (rows int) {
	t.Helper()
	check(t, s.reader.QueryRow(`SELECT count(*) FROM `+table).Scan(&rows))
	return rows
}

func TestStaleWritesAreRefusedAndTheRestCommitted(t *testing.T) {
	s := open(t, t.TempDir())
	stale, other := claim(t, s, "a"), claim(t, s, "b")
	writes := []*dispatch.Write{
		write(other, "b"),
		write(claim(t, s, "a"), "fresh"),
		{Tenure: stale.Tenure, Truncate: true, Repin: true, Pinned: true, Records: [][]byte{{1}}},
		{Tenure: stale.Tenure, Truncate: true, Remove: true},
	}
	commit(t, s, writes...)
	for i, w := range writes {
		if w.Refused != (i >= 2) {
			t.Errorf("write %d: refused is %v", i, w.Refused)
		}
	}
	wantJournal(t, s, "b", "b")
	if wantJournal(t, s, "a", "fresh").Pinned {
		t.Error("a stale write pinned the actor")
	}
}

func TestRemovalLeavesNothingAndItsEpochIsNotReused(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	old := claim(t, s, "a")
	commit(t, s, write(old, "in a chunk"))
	compactAll(t, s)
	commit(t, s, write(old, "in the tail"))
	commit(t, s, &dispatch.Write{Tenure: old.Tenure, Truncate: true, Remove: true})
	compactAll(t, s)
	if rows := count(t, s, "actors") + count(t, s, "chunks") + count(t, s, "tail"); rows != 0 {
		t.Errorf("%d rows are left", rows)
	}
	check(t, s.Close())

	s = open(t, dir)
	again, late := wantJournal(t, s, "a"), write(old, "late")
	if commit(t, s, late); !late.Refused || again.Tenure.Epoch <= old.Tenure.Epoch {
		t.Errorf("epoch %d followed %d, and refused is %v", again.Tenure.Epoch, old.Tenure.Epoch, late.Refused)
	}
}

func TestPinsKeepAnyKey(t *testing.T) {
	s := open(t, t.TempDir())
	want := []actor.ID{id(""), id("007"), id("a\x00b"), id("a\x00c"), id("é'; --"), id("\xff")}
	for _, id := range append(want, id("unpinned")) {
		commit(t, s, &dispatch.Write{Tenure: claim(t, s, id.Key).Tenure, Repin: true, Pinned: true})
	}
	commit(t, s, &dispatch.Write{Tenure: claim(t, s, "unpinned").Tenure, Repin: true})
	if got, err := s.Pinned(t.Context()); err != nil || !slices.Equal(got, want) {
		t.Errorf("pinned are %q, %v", got, err)
	}
}

func TestJournalsMatchAModel(t *testing.T) {
	const actors = 3 * laneCount
	s, random := open(t, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	claims, model := claimAll(t, s, actors), make([][]string, actors)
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
		commit(t, s, writes...)
		if random.IntN(15) == 0 {
			compactAll(t, s)
		}
		for n, i := range chosen {
			if n == 0 || writes[n].Remove {
				claims[i] = wantJournal(t, s, strconv.Itoa(i), model[i]...)
			}
		}
	}
	for i, c := range claimAll(t, s, actors) {
		if !slices.EqualFunc(c.Journal, write(c, model[i]...).Records, bytes.Equal) {
			t.Errorf("journal %d is %q, want %q", i, c.Journal, model[i])
		}
	}
}

func TestOnlyLongTailsAreCompactedEvenAcrossARestart(t *testing.T) {
	dir, half := t.TempDir(), strings.Repeat("x", maxTailBytes/2)
	for _, wantChunks := range []int{0, 1} {
		s := open(t, dir)
		commit(t, s, write(claim(t, s, "a"), half))
		check(t, s.Compact(t.Context()))
		if chunks, tail := count(t, s, "chunks"), count(t, s, "tail"); chunks != wantChunks || tail != 1-wantChunks {
			t.Errorf("%d chunks and %d rows of tail", chunks, tail)
		}
		check(t, s.Close())
	}
	wantJournal(t, open(t, dir), "a", half, half)
}

func TestFullDiskStoresNothingAndRecovers(t *testing.T) {
	s, big := open(t, t.TempDir()), strings.Repeat("x", 1<<16)
	writes := []*dispatch.Write{write(claim(t, s, "a"), "small"), write(claim(t, s, "b"), big)}
	execute(t, s, `PRAGMA max_page_count = 1`)
	if err := s.Commit(t.Context(), writes); err == nil || !strings.Contains(err.Error(), "full") {
		t.Fatalf("committing to a full disk: %v", err)
	}
	execute(t, s, `PRAGMA max_page_count = 100000`)
	commit(t, s, writes...)
	wantJournal(t, s, "a", "small")
	wantJournal(t, s, "b", big)
}

func TestDamageSpoilsOnlyItsOwnClaims(t *testing.T) {
	s := open(t, t.TempDir())
	claimAll(t, s, 3)
	execute(t, s, `INSERT INTO chunks (journal, records) VALUES (1, x'05ff')`)
	execute(t, s, `INSERT INTO tail (lane, entries) VALUES (2, x'0240')`)
	for i, c := range claimAll(t, s, 3) {
		if errors.Is(c.Err, errDamaged) != (i < 2) {
			t.Errorf("claim %d: %v", i, c.Err)
		}
	}
}

// BenchmarkClaimAnHour claims a journal of 7,200 records, written in step with
// those of 20,000 actors, when the tails are at their longest. To save 4 GB,
// only the 1,250 actors in its lane write the part that is already in chunks.
func BenchmarkClaimAnHour(b *testing.B) {
	const actors, records, perCommit = 20_000, 7_200, 800
	s := open(b, b.TempDir())
	var all, lane []*dispatch.Write
	for i, c := range claimAll(b, s, actors) {
		all = append(all, write(c, strings.Repeat("x", 30)))
		if i%laneCount == 0 {
			lane = append(lane, all[i])
		}
	}
	inTail := maxTailBytes / 35 / len(lane)
	for range records - inTail {
		commit(b, s, lane...)
		check(b, s.Compact(b.Context()))
	}
	compactAll(b, s)
	for range inTail {
		for some := range slices.Chunk(all, perCommit) {
			commit(b, s, some...)
		}
	}
	for i := 0; b.Loop(); i++ {
		if got := len(claim(b, s, strconv.Itoa(i*37*laneCount%actors)).Journal); got != records {
			b.Fatalf("read %d records", got)
		}
	}
}
