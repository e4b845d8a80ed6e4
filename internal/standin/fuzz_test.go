package standin

import (
	"bytes"
	"testing"

	"github.com/orrery/orrery/sensor"
)

func FuzzLoad(f *testing.F) {
	w := newWorld()
	for i, kind := range sensor.Schema.Sensors {
		w.Apply(&sensor.Sensor{ID: sensor.NewID(1, uint16(i+1)), Kind: kind, Auth: kind.Auth.New(), Sense: kind.Sense.New()})
	}
	f.Add(w.Save(nil))
	f.Fuzz(func(t *testing.T, saved []byte) {
		w := newWorld()
		if w.Load(saved) != nil {
			return
		}
		if again := w.Save(nil); !bytes.Equal(again, saved) {
			t.Fatalf("it came back as %x", again)
		}
		w.Step(1, nil)
	})
}
