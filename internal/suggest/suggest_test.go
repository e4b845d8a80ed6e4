package suggest

import "testing"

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
