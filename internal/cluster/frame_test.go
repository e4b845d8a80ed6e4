package cluster

import (
	"bytes"
	"reflect"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/backend"
	"github.com/orrery/orrery/internal/dispatch"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/transport"
)

// FuzzFrame reads frames, and with them package codec's encoding of every message of the backend's.
func FuzzFrame(f *testing.F) {
	codec, err := dispatch.NewCodec(nil, backend.Messages()...)
	if err != nil {
		f.Fatal(err)
	}
	for _, message := range append(backend.Messages(),
		transport.Packet{Data: []byte("relayed"), Reliable: true},
		dispatch.Call{ID: "call", Message: mail.Bounds{AsOf: time.Unix(1e9, 0).UTC()}},
		mail.FromStation{Player: 7, Message: &wire.Report{Instance: 3, Senses: []wire.Sense{{Number: 1, State: []byte{1}}}}},
		mail.Character{Items: []wire.Item{{Name: "scrap", Count: -5}}, Checkpoints: map[string]mail.Checkpoint{"raid": {Bubble: "hall"}}},
	) {
		data, err := frame{mail.Player(7), mail.Fireteam("CODE"), message, 1}.append(nil, codec)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		read, err := readFrame(data, codec)
		if err != nil {
			return
		}
		if call, ok := read.message.(dispatch.Call); ok {
			call.Deadline = time.Time{} // it is relative to now
			read.message = call
		}
		once, err := read.append(nil, codec)
		if err != nil {
			return // such as a time in a zone that Go reads and will not write
		}
		again, err := readFrame(once, codec)
		twice, _ := again.append(nil, codec)
		if err != nil || again.to != read.to || reflect.TypeOf(again.message) != reflect.TypeOf(read.message) || len(twice) > len(once) {
			t.Fatalf("%+v came back as %+v, %v", read, again, err)
		}
		if last, _ := readFrame(twice, codec); !reflect.DeepEqual(last, again) && !bytes.Equal(once, twice) {
			t.Fatalf("%+v changes each time that it crosses", read)
		}
	})
}
