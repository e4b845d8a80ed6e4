package client

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"

	"github.com/orrery/orrery/internal/wire"
)

// keyring is the key that a station signs with, for as long as it runs. It is
// made when first needed, which in a game that cannot be audited is never.
type keyring struct {
	// seed is zero on a real network, where the key must not follow from anything that others can guess.
	seed uint64
	key  ed25519.PrivateKey
}

func (k *keyring) private() ed25519.PrivateKey {
	switch {
	case k.key != nil:
	case k.seed == 0:
		_, k.key, _ = ed25519.GenerateKey(nil) // the system's randomness does not fail
	default:
		secret := sha256.Sum256(binary.LittleEndian.AppendUint64(nil, k.seed))
		k.key = ed25519.NewKeyFromSeed(secret[:])
	}
	return k.key
}

func (k *keyring) public() wire.Key { return wire.Key(k.private()[ed25519.SeedSize:]) }
