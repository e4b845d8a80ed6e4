package presence

import (
	"bytes"
	"compress/gzip"
	"testing"
)

// FuzzHeartbeat has one router read everything, as a node's do, so that a bad heartbeat cannot spoil the next.
func FuzzHeartbeat(f *testing.F) {
	const good = `{"key":"sixteen letters+","status":"here","game":{"bubble":"hall","state":{"wave":2},"players":[{"player":7,"score":3}]}}`
	zip := func(plain []byte) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(plain)
		_ = w.Close()
		return packed.Bytes()
	}
	packed := zip([]byte(good))
	f.Add([]byte(good), false)
	f.Add(packed, true)
	f.Add(zip(make([]byte, 64*MaxHeartbeat)), true)
	r := new(router)
	f.Fuzz(func(t *testing.T, data []byte, compressed bool) {
		_, b, err := r.route(data, compressed)
		if err == nil && b.Report != nil && (len(b.Report.State) > MaxState || len(b.Report.Players) > MaxPlayers) || r.plain.Cap() > 4*MaxHeartbeat {
			t.Fatalf("it took %+v, and holds %d bytes", b, r.plain.Cap())
		}
		if _, b, err := r.route(packed, true); err != nil || b.Status != "here" {
			t.Fatalf("the next heartbeat is %+v, %v", b, err)
		}
	})
}
