package page

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// A script can reach all that is of its own origin: its storage, its windows
// and, as a service worker, its requests. No header prevents that. So a game's
// own page and the console are never served under one host name.

// consoleLabel begins the host names under which a game's own page is not served.
const consoleLabel = "console."

func isConsoleHost(r *http.Request) bool {
	return strings.HasPrefix(strings.ToLower(r.Host), consoleLabel)
}

// sendToConsoleHost answers a request for the console that came to the game's
// name. Browsers resolve any name under localhost, but any other may not exist.
func sendToConsoleHost(w http.ResponseWriter, r *http.Request) {
	given := url.URL{Host: r.Host}
	if addr, _ := netip.ParseAddr(given.Hostname()); given.Hostname() != "localhost" && !addr.IsLoopback() {
		http.Error(w, "This game has a page of its own, whose scripts must not share an origin with the console. "+
			"Open the console under a host name that begins with \""+consoleLabel+"\", or through a tunnel from localhost.", http.StatusForbidden)
		return
	}
	host := consoleLabel + "localhost"
	if given.Port() != "" {
		host = net.JoinHostPort(host, given.Port())
	}
	http.Redirect(w, r, "//"+host+r.URL.RequestURI(), http.StatusFound)
}
