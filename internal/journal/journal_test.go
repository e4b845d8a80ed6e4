package journal_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/alloctest"
	"github.com/orrery/orrery/internal/journal"
	"github.com/orrery/orrery/internal/wire"
)

// golden returns a file that "orrery journal" saved, of two bots' mission. It is frozen: every later build must replay it.
func golden(t testing.TB) []byte {
	file, err := os.ReadFile("testdata/v1.journal")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestTheFirstVersionStillReplays(t *testing.T) {
	j, err := journal.Read(golden(t))
	if err != nil {
		t.Fatal(err)
	}
	state, err := activity.Replay(j.Games, j.Records)
	if err != nil || state.Mismatch != "" || state.Outcome != wire.Complete || !slices.Equal(state.Log, []string{"opened by\tBot 2", "the dice say\t2"}) {
		t.Errorf("it replays to %+v, %v", state, err)
	}
	if again, err := j.File(t.Context()); err != nil || !bytes.Equal(again, golden(t)) {
		t.Errorf("it is written differently (%v): raise formats.JournalFile, and keep reading this one", err)
	}
}

func seal(contents []byte) []byte {
	return binary.LittleEndian.AppendUint64(slices.Clone(contents), xxh3.Hash(contents))
}

func TestABadFileIsExplained(t *testing.T) {
	file := golden(t)
	contents := file[:len(file)-8]
	for want, bad := range map[string][]byte{
		"not an activity's journal": nil,
		"damaged or cut short":      file[:len(file)/2],
		"download it again":         bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n")),
		"of version 2":              bytes.Replace(file, []byte("orjournal\x01"), []byte("orjournal\x02"), 1),
		"malformed":                 seal(contents[:len(contents)/2]),
		"the game in the journal":   seal(bytes.Replace(contents, []byte("gate:open"), []byte("gate:shut"), 1)),
	} {
		if _, err := journal.Read(bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The hash is no defence against a file that was made to mislead, so change each byte of each record behind it.
func TestNoRecordCanCrashAReplay(t *testing.T) {
	j, err := journal.Read(golden(t))
	if err != nil {
		t.Fatal(err)
	}
	refused, differed := 0, 0
	for _, record := range j.Records {
		for i := range record {
			record[i] ^= 1
			if state, err := activity.Replay(j.Games, j.Records); err != nil {
				refused++
			} else if state.Mismatch != "" {
				differed++
			}
			record[i] ^= 1
		}
	}
	if refused == 0 || differed == 0 {
		t.Errorf("%d were refused, and %d differed", refused, differed)
	}
}

// halves cuts the golden file's contents round its game, whose archive has checksums of its own.
func halves(t testing.TB) (head, game, tail []byte) {
	file := golden(t)
	j, err := journal.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	s, archive := wire.Reader(file[len("orjournal")+1:]), j.Games.Current().Archive()
	s.String(&j.Key, wire.MaxName)
	wire.List(s, &j.Records, len(file), func(record *[]byte, s *wire.Stream) { s.Bytes(record, len(file)) })
	from, to := len(file)-len(s.Data()), bytes.Index(file, archive)+len(archive)
	return file[:from], file[from:to], file[to : len(file)-8]
}

// FuzzRead covers the file, and an activity's records as a replay reads them.
func FuzzRead(f *testing.F) {
	head, game, tail := halves(f)
	f.Add(head, tail)
	f.Add(head, []byte("\x011\x01m\x05a.tmx\x01\x05a.tmx\x06<map/>"))
	f.Fuzz(func(t *testing.T, head, tail []byte) {
		alloctest.AtMost(t, 16<<20+4000*len(head), func() {
			j, err := journal.Read(seal(slices.Concat(head, game, tail)))
			if err != nil {
				return
			}
			first, err := activity.Replay(j.Games, j.Records)
			second, again := activity.Replay(j.Games, j.Records)
			if (err == nil) != (again == nil) || err == nil && (first.Mismatch != second.Mismatch || !slices.Equal(first.Log, second.Log)) {
				t.Fatalf("one replay gave %+v (%v), and the next %+v (%v)", first, err, second, again)
			}
		})
	})
}

func TestAFileOfCountlessPartsIsRefusedCheaply(t *testing.T) {
	const count = journal.MaxRecords + 1
	head, game, _ := halves(t)
	many := append(binary.AppendUvarint(nil, count), make([]byte, 2*count)...)
	for name, file := range map[string][]byte{
		"records":     seal(slices.Concat([]byte("orjournal\x01\x01k"), many)),
		"map's files": seal(slices.Concat(head, game, []byte{0, 0, 0}, many)),
	} {
		alloctest.AtMost(t, 1<<20, func() {
			if _, err := journal.Read(file); err == nil || !strings.Contains(err.Error(), "over its limit") {
				t.Errorf("%s: got %v", name, err)
			}
		})
	}
}

func TestAJournalThatCouldNotBeReadIsNotWritten(t *testing.T) {
	j, err := journal.Read(golden(t))
	if err != nil {
		t.Fatal(err)
	}
	records := j.Records
	for i := range journal.MaxReceivers + 1 {
		// A wake of no inputs, and one effect for a player.
		j.Records = append(j.Records, fmt.Appendf(nil, "\x02\x00\x00\x01\x06player\x05%05d%s", i, make([]byte, 16)))
	}
	if _, err := j.File(t.Context()); !errors.Is(err, journal.ErrTooLarge) || !strings.Contains(err.Error(), "receivers") {
		t.Errorf("many receivers gave %v", err)
	}
	j.Records = [][]byte{records[0], make([]byte, journal.MaxRecord+1)}
	if _, err := j.File(t.Context()); !errors.Is(err, journal.ErrTooLarge) || !strings.Contains(err.Error(), "record 2") {
		t.Errorf("a huge record gave %v", err)
	}
}
