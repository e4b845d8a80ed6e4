package identity

import (
	"testing"
	"time"
)

// FuzzToken checks that no text passes for a token or a seal unless this key made it.
func FuzzToken(f *testing.F) {
	key, now := Key("the key of this server"), time.Unix(1e9, 0)
	var ada Bearer
	ada.Player, ada.Name, ada.SignIn = 7, "Ada", 3
	token, _ := key.Sign(ada, now)
	forged, _ := Key("another's").Sign(ada, now)
	refresh := key.seal(refreshLabel, "", 3, 1)
	for _, text := range []string{token, forged, refresh, key.seal(resetLabel, "", 3, 1), "eyJhbGciOiJub25lIn0.eyJzdWIiOiI4IiwiZXhwIjoyZTl9."} {
		f.Add(text, int64(len(text)))
	}
	f.Fuzz(func(t *testing.T, text string, number int64) {
		if b, err := key.Verify(text, now); (err == nil || text == token) && b != ada {
			t.Fatalf("it opens as %+v, %v", b, err)
		}
		var numbers [2]int64
		if key.unseal(text, refreshLabel, "", numbers[:]) != (text == refresh) {
			t.Fatalf("it is unsealed as %v", numbers)
		}
		if !key.unseal(key.seal(resetLabel, text, number), resetLabel, text, numbers[:1]) || numbers[0] != number {
			t.Fatalf("%d is unsealed as %d", number, numbers[0])
		}
	})
}
