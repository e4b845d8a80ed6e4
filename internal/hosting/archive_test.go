package hosting

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/wire"
)

var epoch = time.Unix(1, 0)

func sealedOf(reign wire.Reign, number uint32, size int) *Sealed {
	w := Window{Log: bytes.Repeat([]byte{byte(number)}, size)}
	return &Sealed{wire.Seal{Instance: 1, Reign: reign, Window: number, Size: uint32(len(w.Marshal()))}, w}
}

// ask returns all that an archive says to some challenges.
func ask(a *Archive, now time.Time, challenges ...wire.Challenge) (seals []uint32, answers []*wire.Answer) {
	for _, c := range challenges {
		c.Instance = 1
		a.Ask(&c)
	}
	for {
		switch m := a.Next(now).(type) {
		case *wire.Seal:
			seals = append(seals, m.Window)
		case *wire.Answer:
			answers = append(answers, m)
		default:
			return seals, answers
		}
	}
}

func has(a *Archive, now time.Time, window uint32) bool {
	_, answers := ask(a, now, wire.Challenge{Reign: 1, Window: window})
	return answers[0].Size > 0
}

func TestAWindowIsSentOnceInParts(t *testing.T) {
	var a Archive
	w := sealedOf(1, 2, 3*wire.MaxAnswer)
	a.Keep(epoch, sealedOf(2, 2, 10))
	a.Keep(epoch, w)
	for _, offset := range []uint32{0, 100, w.Seal.Size} {
		c := wire.Challenge{Reign: 1, Window: 2, Offset: offset}
		_, answers := ask(&a, epoch, c, c)
		got := slices.Clone(w.Window.Marshal()[:offset])
		for _, m := range answers {
			if int(m.Offset) != len(got) || m.Size != w.Seal.Size || len(m.Data) > wire.MaxAnswer {
				t.Fatalf("after %d bytes come %d at %d", len(got), len(m.Data), m.Offset)
			}
			got = append(got, m.Data...)
		}
		if !bytes.Equal(got, w.Window.Marshal()) {
			t.Errorf("from %d, it sent %d of %d bytes", offset, len(got), w.Seal.Size)
		}
	}
	if _, answers := ask(&a, epoch, wire.Challenge{Reign: 1, Window: 2, Offset: 1<<32 - 1}); len(answers) != 1 || len(answers[0].Data) != 0 {
		t.Errorf("past the end it sent %+v", answers)
	}
}

func TestSealsGoFirstAndLeaveAnAnswerWhole(t *testing.T) {
	var a Archive
	for number := range uint32(4) {
		a.Keep(epoch, sealedOf(1, number+1, wire.MaxAnswer))
	}
	a.Ask(&wire.Challenge{Instance: 1, Reign: 1, Window: 1})
	a.Next(epoch)
	a.Ask(&wire.Challenge{Instance: 1, Reign: 1, Window: 2, Seals: true})
	if _, ok := a.Next(epoch).(*wire.Seal); !ok {
		t.Error("the seals waited")
	}
	seals, answers := ask(&a, epoch)
	if !slices.Equal(seals, []uint32{3, 4}) || len(answers) != 1 || answers[0].Offset != wire.MaxAnswer || answers[0].Data[0] != 1 {
		t.Errorf("then came seals %d and %+v", seals, answers)
	}
	if seals, answers = ask(&a, epoch, wire.Challenge{Reign: 9, Window: 1, Seals: true}); len(seals) > 0 || len(answers) != 1 || answers[0].Size != 0 {
		t.Errorf("of an unknown reign it sent %d and %+v", seals, answers)
	}
}

func TestAnArchiveIsBounded(t *testing.T) {
	var a Archive
	for number := range uint32(9) {
		a.Keep(epoch, sealedOf(1, number+1, KeepBytes/8-sealSize))
	}
	if has(&a, epoch, 1) || !has(&a, epoch.Add(KeepFor), 2) {
		t.Error("it should have all but the first")
	}
	if later := epoch.Add(KeepFor + 1); has(&a, later, 9) || a.size != 0 {
		t.Errorf("%d bytes have outlived their time", a.size)
	}

	a.Keep(epoch, sealedOf(1, 10, wire.MaxWindow))
	if seals, _ := ask(&a, epoch, wire.Challenge{Reign: 1, Window: 10, Seals: true}); has(&a, epoch, 10) || len(seals) != 1 || a.size != sealSize {
		t.Error("of a window that is too large it should keep only the seal")
	}

	var flood []wire.Challenge
	for number := range uint32(10 * maxChallenges) {
		flood = append(flood, wire.Challenge{Reign: 5, Window: number})
	}
	if _, answers := ask(&a, epoch, flood...); len(answers) != maxChallenges {
		t.Errorf("%d challenges were queued", len(answers))
	}
}

func TestAReignIsRecordedOnce(t *testing.T) {
	var a Archive
	if !a.Open(1, 1) || !a.Open(1, 2) || !a.Open(2, 1) || a.Open(1, 1) {
		t.Error("only the repeat should be refused")
	}
}
