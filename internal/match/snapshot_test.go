package match

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/orrery/orrery/transport"
)

func TestALargeSnapshotCrossesInParts(t *testing.T) {
	image := make([]byte, 4<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(image[:MaxSnapshot-20_000])
	whole, err := Compress(7, image)
	if err != nil {
		t.Fatal(err)
	}
	var c Codec
	var gathered, holed Snapshot
	sent, done := 0, false
	for m := range whole.Parts {
		var part Snapshot
		data := c.Packet(nil, m).Data
		if sent += len(data); done || len(data) > transport.MaxReliable || sent > transport.MaxBacklog || !c.Read(data, &part) {
			t.Fatalf("a part of %d bytes, making %d, does not belong", len(data), sent)
		}
		if done = gathered.Gather(&part); part.At != maxPart && holed.Gather(&part) {
			t.Error("a snapshot with a hole is whole")
		}
	}
	size, measured := gathered.Measure()
	if got, sound := gathered.Image(); !done || !sound || !measured || size != int64(len(image)) || !bytes.Equal(got, image) {
		t.Error("the image differs")
	}
	_, _ = rand.NewChaCha8([32]byte{}).Read(image[:MaxSnapshot])
	if _, err := Compress(7, image); err == nil {
		t.Error("one over the limit was made")
	}
}
