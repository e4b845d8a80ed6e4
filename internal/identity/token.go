// Package identity signs players in, and checks the tokens that it gave them.
package identity

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/orrery/orrery/schema"
)

// GuestLifetime is how long a guest's token lasts. It is their only credential.
const GuestLifetime = 365 * 24 * time.Hour

// Key signs and checks tokens.
type Key []byte

type claims struct {
	jwt.RegisteredClaims
	Name string `json:"name"`
}

// Sign returns a token for a player.
func (k Key) Sign(player schema.Player, name string, now time.Time) (string, error) {
	c := claims{Name: name}
	c.Subject, c.ExpiresAt = strconv.FormatUint(uint64(player), 10), jwt.NewNumericDate(now.Add(GuestLifetime))
	return jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString([]byte(k))
}

// Verify says whose a token is.
func (k Key) Verify(token string, now time.Time) (schema.Player, string, error) {
	var c claims
	_, err := jwt.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return []byte(k), nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}),
		jwt.WithExpirationRequired(),
		jwt.WithTimeFunc(func() time.Time { return now }))
	if errors.Is(err, jwt.ErrTokenExpired) {
		return 0, "", errors.New("the token has expired")
	}
	if err != nil {
		return 0, "", errors.New("the token is not one of this server's")
	}
	player, err := strconv.ParseUint(c.Subject, 10, 64)
	if err != nil || player == 0 {
		return 0, "", fmt.Errorf("the token's subject, %q, is not a player", c.Subject)
	}
	return schema.Player(player), c.Name, nil
}
