package codec_test

import (
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/codec"
)

type Parcel struct {
	Flag   bool
	Small  int8
	Large  uint64
	Weight float32
	Label  string `json:"-"`
	Bytes  []byte
	Empty  []int
	Pair   [2]int
	Counts map[string]int
	Posted time.Time
	Inner  *Parcel
	Any    []any
}

var parcel = Parcel{
	Flag: true, Small: -128, Large: 1<<64 - 1, Weight: 1.5, Label: strings.Repeat("é", 70), Bytes: []byte{}, Empty: []int{},
	Pair: [2]int{0, -1}, Counts: map[string]int{"b": 2, "a": 0, "": 3}, Posted: time.Unix(1e9, 5).UTC(), Inner: &Parcel{},
	Any: []any{nil, 7, "text", &Parcel{Flag: true}, (*Parcel)(nil)},
}

func registry(t testing.TB, examples ...any) *codec.Registry {
	t.Helper()
	r, err := codec.New(examples...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func encode(t testing.TB, r *codec.Registry, message any) []byte {
	t.Helper()
	data, err := r.Append(nil, message)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTheFormatDoesNotChange(t *testing.T) {
	golden, err := os.ReadFile("testdata/parcel.hex")
	r := registry(t, Parcel{})
	data := encode(t, r, parcel)
	if got := hex.EncodeToString(data); err != nil || got != strings.TrimSpace(string(golden)) {
		t.Errorf("%v: the bytes are %s", err, got)
	}
	got, err := r.Decode(data)
	if clear(data); err != nil || !reflect.DeepEqual(got, parcel) {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestBuildsMayDifferInTheirFields(t *testing.T) {
	var older any
	{
		type Order struct {
			Item  string
			Gone  []int
			Count int32
		}
		older = Order{"coin", []int{1}, -3}
	}
	type Order struct {
		Added   bool
		Count   int64
		Gift    *Parcel
		Item    string
		Another float64
	}
	old, next := registry(t, older), registry(t, Order{}, Parcel{})
	if got, err := next.Decode(encode(t, old, older)); err != nil || got != (Order{Item: "coin", Count: -3}) {
		t.Errorf("the newer build read %+v, %v", got, err)
	}
	got, err := old.Decode(encode(t, next, Order{true, 5, &parcel, "gem", 2.5}))
	if v := reflect.ValueOf(got); err != nil || v.Field(0).String() != "gem" || !v.Field(1).IsNil() || v.Field(2).Int() != 5 {
		t.Errorf("the older build read %+v, %v", got, err)
	}
	if _, err := old.Decode(encode(t, next, parcel)); !errors.Is(err, codec.ErrUnregistered) {
		t.Errorf("a type that is new: %v", err)
	}
	if _, err := codec.New(older, Order{}); err == nil || !strings.Contains(err.Error(), "rename one") {
		t.Errorf("two types of one name: %v", err)
	}
}

func TestWhatCannotCrossIsRefused(t *testing.T) {
	type Hidden struct{ Shown, hidden int }
	type Live struct{ Replies []chan int }
	for want, example := range map[string]any{
		"field hidden is not exported": Hidden{hidden: 1}, "field Replies: a chan cannot leave": Live{}, "nil is not": nil,
	} {
		if _, err := codec.New(example); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%T: %v", example, err)
		}
	}
	r, loop := registry(t, Parcel{}), &Parcel{}
	loop.Inner = loop
	for want, message := range map[error]any{codec.ErrTooDeep: loop, codec.ErrUnregistered: Parcel{Any: []any{Live{}}}} {
		if data, err := r.Append([]byte("kept"), message); !errors.Is(err, want) || string(data) != "kept" {
			t.Errorf("got %q, %v; want %v", data, err, want)
		}
	}
}

func TestDamagedBytesNeverPanic(t *testing.T) {
	r, random := registry(t, Parcel{}), rand.New(rand.NewPCG(1, 2))
	data := encode(t, r, parcel)
	for size := 1; size < len(data); size++ {
		if _, err := r.Decode(data[:size]); !errors.Is(err, codec.ErrMalformed) {
			t.Fatalf("cut to %d bytes: %v", size, err)
		}
	}
	for range 20_000 {
		damaged := slices.Clone(data)
		for range 1 + random.IntN(3) {
			damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		}
		if got, err := r.Decode(damaged); (got == nil) == (err == nil) {
			t.Fatalf("%x gave %v, %v", damaged, got, err)
		}
	}
}
