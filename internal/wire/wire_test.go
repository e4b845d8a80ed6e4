package wire

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/orrery/orrery/schema"
	"github.com/orrery/orrery/sensor"
	"github.com/orrery/orrery/transport"
)

// fill gives every field a value, so one that a stream routine forgets fails a round trip.
func fill(t *rapid.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			fill(t, v.Field(i))
		}
	case reflect.Slice:
		n := rapid.IntRange(0, 3).Draw(t, "length")
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(t, v.Index(i))
		}
	case reflect.Array:
		for i := range v.Len() {
			fill(t, v.Index(i))
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range rapid.IntRange(0, 3).Draw(t, "size") {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(t, key)
			fill(t, value)
			v.SetMapIndex(key, value)
		}
	case reflect.String:
		v.SetString(rapid.StringN(0, 8, MaxName).Draw(t, "text"))
	case reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "bool"))
	case reflect.Float64:
		v.SetFloat(rapid.Float64().Draw(t, "float"))
	case reflect.Int64:
		v.SetInt(rapid.Int64().Draw(t, "int"))
	default:
		v.SetUint(rapid.Uint64Max(math.MaxUint64>>(64-v.Type().Bits())).Draw(t, "uint"))
	}
}

func TestMessagesRoundTrip(t *testing.T) {
	for kind := range numbers {
		t.Run(kind.Elem().Name(), rapid.MakeCheck(func(t *rapid.T) {
			v := reflect.New(kind.Elem())
			fill(t, v.Elem())
			m := v.Interface().(Message)
			if got, err := Decode(Encode(m).Data); err != nil || !same(got, m) {
				t.Fatalf("%+v came back as %+v, %v", m, got, err)
			}
		}))
	}
}

func TestSettingsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sent, got Setting
		fill(t, reflect.ValueOf(&sent).Elem())
		if err := got.Unmarshal(sent.Marshal()); err != nil || !same(got, sent) {
			t.Fatalf("%+v came back as %+v, %v", sent, got, err)
		}
	})
}

func TestHandoversRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sent, got Handover
		fill(t, reflect.ValueOf(&sent).Elem())
		sent.State = rapid.SliceOfN(rapid.SampledFrom([]byte{0, 0, 0, 1, 255}), 0, 200).Draw(t, "state")
		if err := got.Unmarshal(sent.Append(nil)); err != nil || !same(got, sent) {
			t.Fatalf("%+v came back as %+v, %v", sent, got, err)
		}
	})
}

func TestTheShortCutsForRelayAgreeWithTheRest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m Relay
		fill(t, reflect.ValueOf(&m).Elem())
		data := m.Packet(false).Data
		if got, ok := AsRelay(data); !ok || !same(got, m) || !bytes.Equal(data, Encode(&m).Data) {
			t.Fatalf("%+v is % x, and came back as %+v", m, data, got)
		}
	})
	if n := len(Relay{Peer: schema.Player(math.MaxUint64), Data: make([]byte, MaxRelayed)}.Packet(false).Data); n != transport.MaxDatagram {
		t.Errorf("the largest relay is %d bytes, want %d", n, transport.MaxDatagram)
	}
}

func TestPeerHeader(t *testing.T) {
	packet := append(AppendPeer(nil, PeerHandover, TagOf(math.MaxUint64, 3)), 9)
	if kind, tag, payload, ok := SplitPeer(packet); !ok || kind != PeerHandover || tag != 2<<3 || !bytes.Equal(payload, []byte{9}) {
		t.Errorf("% x splits into %d, %d, % x", packet, kind, tag, payload)
	}
	if _, _, _, ok := SplitPeer(packet[:PeerHeader-1]); ok {
		t.Error("part of a header was accepted")
	}
}

func TestAMessageMayGrowButNotShrink(t *testing.T) {
	for _, m := range samples {
		switch m.(type) {
		case *Relay, *Packed:
			continue // they run to the end of the packet
		}
		data := Encode(m).Data
		for n := range data {
			if _, err := Decode(data[:n]); err == nil {
				t.Errorf("%d of a %s's %d bytes were accepted", n, nameOf(m), len(data))
			}
		}
		if got, err := Decode(append(data, 1, 2, 3)); err != nil || !same(got, m) {
			t.Errorf("a %s with more fields decodes as %+v, %v", nameOf(m), got, err)
		}
	}
	for _, number := range []byte{0, 15, 255} {
		if _, err := Decode([]byte{number}); !errors.Is(err, ErrUnknown) {
			t.Errorf("message %d gives %v", number, err)
		}
	}
}

func TestLimits(t *testing.T) {
	text := func(n int) string { return strings.Repeat("x", n) }
	for _, c := range []struct {
		limit int
		with  func(n int) Message
	}{
		{MaxName, func(n int) Message { return &Command{Argument: text(n)} }},
		{MaxText, func(n int) Message { return &Briefing{Objective: Objective{Text: text(n)}} }},
		{MaxError, func(n int) Message { return &Fireteam{Error: text(n)} }},
		{MaxToken, func(n int) Message { return &Hello{Token: text(n)} }},
		{MaxChunk, func(n int) Message { return &Chunk{Data: make([]byte, n)} }},
		{MaxAnswer, func(n int) Message { return &Answer{Data: make([]byte, n)} }},
		{MaxStamp, func(n int) Message { return &Auth{Stamp: make([]byte, n)} }},
		{MaxStations, func(n int) Message { return &Roster{Seats: make([]Seat, n)} }},
		{MaxSeats, func(n int) Message { return &Fireteam{Members: make([]Member, n)} }},
		{MaxSeats + 1, func(n int) Message { return &Roster{Teams: make([]sensor.Team, n)} }},
		{MaxSeats + 1, func(n int) Message { return &Attend{Held: make([]Held, n)} }},
		{MaxSensors, func(n int) Message { return &Auth{Sensors: make([]Sensor, n)} }},
		{MaxSensors, func(n int) Message { return &Report{Senses: make([]Sense, n)} }},
		{MaxRecord, func(n int) Message { return &Report{Senses: []Sense{{State: make([]byte, n)}}} }},
		{MaxItems, func(n int) Message { return &Character{Items: make([]Item, n)} }},
		{MaxCharacters, func(n int) Message { return &Character{All: make([]string, n)} }},
		{MaxBubbles, func(n int) Message { return &Fireteam{Unlocked: make([]string, n)} }},
		{MaxCues, func(n int) Message { return &Briefing{Cues: make([]Cue, n)} }},
	} {
		if _, err := Decode(Encode(c.with(c.limit)).Data); err != nil {
			t.Errorf("at the limit of %d: %v", c.limit, err)
		}
		if _, err := Decode(Encode(c.with(c.limit + 1)).Data); err == nil || !strings.Contains(err.Error(), "over its limit") {
			t.Errorf("a %s past the limit of %d gives %v", nameOf(c.with(0)), c.limit, err)
		}
	}
	for size, fits := range map[int]bool{MaxState: true, MaxState + 1: false} {
		// No tick, schema, inputs, sensors or signature, then one run of zeros.
		s, zeros := Writer(make([]byte, 6)), uint32(size)
		Uint(s, &zeros)
		if err := new(Handover).Unmarshal(append(s.Data(), 0)); (err == nil) != fits {
			t.Errorf("a state of %d bytes gives %v", size, err)
		}
	}
}

func TestMalformedMessagesAreExplained(t *testing.T) {
	for want, data := range map[string][]byte{
		"an empty packet": nil,
		"a malformed Done message: its text is not UTF-8":      {17, 1, 1, 0xff},
		"a malformed Ping message: 4294967296 is out of range": {4, 0x80, 0x80, 0x80, 0x80, 0x10},
		"a malformed Report message: it ends too soon":         {35, 1, 1, 1, 1, 0x80, 0x08},
	} {
		if _, err := Decode(data); err == nil || err.Error() != want {
			t.Errorf("% x gives %v, want %s", data, err, want)
		}
	}
}

func TestClip(t *testing.T) {
	for _, c := range [][2]string{{"abcd", "abcd"}, {"abcde", "abcd"}, {"abcë", "abc"}, {"a\xff", "a" + string(utf8.RuneError)}} {
		if got := Clip(c[0], 4); got != c[1] {
			t.Errorf("Clip(%q, 4) = %q, want %q", c[0], got, c[1])
		}
	}
}

func TestMillisNeverWrap(t *testing.T) {
	if MillisOf(-time.Second) != 0 || Millis(math.MaxUint64).Duration() < math.MaxInt64-time.Millisecond {
		t.Error("a time out of range was not clamped")
	}
}

func FuzzDecode(f *testing.F) {
	for _, m := range samples {
		f.Add(Encode(m).Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Decode(data)
		_, decoded := m.(*Relay)
		if _, relayed := AsRelay(data); relayed != decoded {
			t.Fatalf("AsRelay says %t, and Decode %+v, %v", relayed, m, err)
		}
		_, decoded = m.(*Packed)
		if _, packed := AsPacked(data); packed != decoded || packed && !IsFromPeer(data) {
			t.Fatalf("AsPacked says %t, and Decode %+v, %v", packed, m, err)
		}
		if kind, tag, payload, ok := SplitPeer(data); ok && !bytes.Equal(append(AppendPeer(nil, kind, tag), payload...), data) {
			t.Fatalf("a packet between stations came back as %d, %d and %x", kind, tag, payload)
		}
		if id, err := ParseMatchID(string(data)); err == nil && id.String() != string(bytes.ToLower(data)) {
			t.Fatalf("a match's ID came back as %s", id)
		}
		if err != nil {
			return
		}
		if again, err := Decode(Encode(m).Data); err != nil || !same(again, m) {
			t.Fatalf("%+v came back as %+v, %v", m, again, err)
		}
	})
}

func FuzzSetting(f *testing.F) {
	f.Add(sampleSetting.Marshal())
	f.Fuzz(func(t *testing.T, data []byte) {
		var m, again Setting
		if m.Unmarshal(data) != nil {
			return
		}
		if err := again.Unmarshal(m.Marshal()); err != nil || !same(again, m) {
			t.Fatalf("%+v came back as %+v, %v", m, again, err)
		}
	})
}

func FuzzHandover(f *testing.F) {
	f.Add(sampleHandover.Append(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		var m, again Handover
		if m.Unmarshal(data) != nil {
			return
		}
		if err := again.Unmarshal(m.Append(nil)); err != nil || len(m.State) > MaxState || !bytes.Equal(again.State, m.State) ||
			!slices.Equal(again.Inputs, m.Inputs) || !slices.Equal(again.Sensors, m.Sensors) {
			t.Fatalf("a handover with %d bytes of state did not come back: %v", len(m.State), err)
		}
	})
}
