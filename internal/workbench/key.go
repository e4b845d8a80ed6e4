package workbench

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"

	"github.com/orrery/orrery/internal/page"
	"github.com/orrery/orrery/internal/service"
)

// The inspector has a key of its own, which its address carries and a cookie
// then keeps. It shares an origin with the game's page, so it must never hold the admin key.

var errNoKey = service.Refuse(http.StatusUnauthorized, `open the inspector once at the address that "orrery dev" printed, which has its key`)

// inspectorKey follows from the admin key, so that tabs outlast a restart that keeps that.
func inspectorKey(adminKey string) string {
	mac := hmac.New(sha256.New, []byte(adminKey))
	mac.Write([]byte("orrery inspector"))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// cookieName has the port in it, as a browser shares cookies among a host's ports.
func cookieName(r *http.Request) string {
	return "orrery-inspector-" + (&url.URL{Host: r.Host}).Port()
}

func (b *bench) isKey(given string) bool { return hmac.Equal([]byte(given), []byte(b.key)) }

// guard lets through a request that has the key, in its cookie or as a bearer token.
func (b *bench) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cookie, err := r.Cookie(cookieName(r))
		switch {
		case err == nil && b.isKey(cookie.Value), b.isKey(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")):
			next.ServeHTTP(w, r)
		case r.URL.Path == page.WorkbenchPath:
			http.Error(w, errNoKey.Error(), http.StatusUnauthorized)
		default:
			errNoKey.Write(w)
		}
	})
}

// admit moves the key from the inspector's address to a cookie.
func (b *bench) admit(inspector http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !b.isKey(r.URL.Query().Get("key")) {
			inspector.ServeHTTP(w, r)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: cookieName(r), Value: b.key, Path: page.WorkbenchPath, HttpOnly: true, SameSite: http.SameSiteLaxMode})
		http.Redirect(w, r, page.WorkbenchPath, http.StatusSeeOther)
	})
}
