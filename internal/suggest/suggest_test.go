package suggest

import (
	"slices"
	"strings"
	"testing"
)

func TestHint(t *testing.T) {
	among := []string{"vault", "hall", "ball", "Entrée", "fireteam"}
	for name, want := range map[string]string{
		"hal":       ` (did you mean "hall"?)`,
		"HALL":      ` (did you mean "hall"?)`,
		"valut":     ` (did you mean "vault"?)`,
		"wall":      ` (did you mean "ball"?)`,
		"entree":    ` (did you mean "Entrée"?)`,
		"fire_team": ` (did you mean "fireteam"?)`,
		"courtyard": "",
		"vault":     "",
		"":          "",
	} {
		if got := Hint(name, among); got != want {
			t.Errorf("Hint(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestThereIsNoHintThatWouldTakeLong(t *testing.T) {
	name := strings.Repeat("a", 100)
	unlike := slices.Repeat([]string{"b"}, 10_000)
	if Hint(name, append(unlike, name+"b")) == "" || Hint(name, slices.Repeat([]string{name + "b"}, 100)) != "" {
		t.Error("only names of about the same length should count, and 100 of these are too many")
	}
}
