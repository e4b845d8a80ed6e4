package foreign_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/foreign"
)

// FuzzText reads a server's answer at a pointer, and a game's headers.
func FuzzText(f *testing.F) {
	f.Add(`{"game":{"a/b":[1,"two",{"~":null}]}}`, "/game/a~1b/1")
	f.Add("If-None-Match: \"7\"\r\naccept:  a, b\nAccept:", "")
	f.Fuzz(func(t *testing.T, text, pointer string) {
		value, found, err := foreign.Pick([]byte(text), pointer)
		if found && (err != nil || !json.Valid([]byte(text)) || len(value) > 3*len(text)) || !found && value != "" {
			t.Fatalf("it picks %q, %t, %v", value, found, err)
		}
		header, err := foreign.ParseHeader(text)
		if err != nil {
			return
		}
		written := foreign.FormatHeader(header)
		if again, err := foreign.ParseHeader(written); err != nil || !reflect.DeepEqual(again, header) || strings.Contains(written, "\r") {
			t.Fatalf("%q came back as %q, %v", header, again, err)
		}
	})
}
