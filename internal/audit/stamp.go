package audit

import (
	"crypto/hmac"
	"crypto/sha256"

	"github.com/orrery/orrery/internal/hosting"
	"github.com/orrery/orrery/internal/wire"
)

// A node stamps what it sends a host, under a key that no station has. So it
// need keep none of it, and can still tell whether a log has only what it sent.

// StampRoster sets a roster's stamp. Nothing in it may change afterwards.
func StampRoster(key []byte, m *wire.Roster) { m.Stamp = rosterStamp(key, m) }

// StampAuth is the same for a set of auth state.
func StampAuth(key []byte, m *wire.Auth) { m.Stamp = authStamp(key, m) }

// StampInput is the same for an input.
func StampInput(key []byte, m *wire.Attested) { m.Stamp = inputStamp(key, m) }

func rosterStamp(key []byte, m *wire.Roster) []byte {
	s := wire.Writer([]byte{byte(hosting.Seated)})
	hosting.StreamRoster(s, m)
	return stamp(key, s.Data())
}

func authStamp(key []byte, m *wire.Auth) []byte {
	s := wire.Writer([]byte{byte(hosting.Received)})
	hosting.StreamAuth(s, m)
	return stamp(key, s.Data())
}

func inputStamp(key []byte, m *wire.Attested) []byte {
	s := wire.Writer([]byte{byte(hosting.Stepped)})
	wire.Uint(s, &m.Instance)
	wire.Uint(s, &m.Reign)
	wire.Uint(s, &m.Peer)
	wire.Uint(s, &m.Serial)
	wire.Uint(s, &m.Seen)
	s.Bytes(&m.Packed, wire.MaxWindow)
	return stamp(key, s.Data())
}

func stamp(key, text []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(text)
	return mac.Sum(nil)[:wire.MaxStamp]
}
