package page

import (
	"cmp"
	"net/http"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/orrery/orrery/internal/content"
)

// ownTypes are the kinds of file that a game's page may need, besides assetTypes and imageTypes.
var ownTypes = map[string]string{
	".mjs": assetTypes[".js"], ".wasm": "application/wasm", ".txt": "text/plain; charset=utf-8", ".xml": "application/xml",
	".json": "application/json", ".map": "application/json", ".webmanifest": "application/manifest+json",
	".ico": "image/x-icon", ".avif": "image/avif", ".gltf": "model/gltf+json", ".glb": "model/gltf-binary",
	".mp3": "audio/mpeg", ".m4a": "audio/mp4", ".ogg": "audio/ogg", ".opus": "audio/ogg", ".wav": "audio/wav", ".flac": "audio/flac",
	".mp4": "video/mp4", ".webm": "video/webm",
	".woff": "font/woff", ".woff2": "font/woff2", ".ttf": "font/ttf", ".otf": "font/otf",
}

// ownPolicy forbids only what no page needs, since only its author knows what one loads.
const ownPolicy = "object-src 'none'; base-uri 'self'"

// Own serves the current game's own page, if it has one, and passes all else to
// routes. The page comes before a route for "/", such as the stock page, and after any other.
//
// It keeps such a page and the console on different origins.
func Own(current func() *content.Game, routes *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		files, name := current().Page, norm.NFC.String(strings.TrimPrefix(r.URL.Path, "/"))
		if name == "" || strings.HasSuffix(name, "/") {
			name += content.PageIndex
		}
		file, isFile := files[name]
		_, isFolder := files[name+"/"+content.PageIndex]
		switch {
		case files != nil && isConsoleHost(r) && r.URL.Path == "/":
			http.Redirect(w, r, ConsolePath, http.StatusFound)
		case files != nil && !isConsoleHost(r) && strings.HasPrefix(r.URL.Path+"/", ConsolePath):
			sendToConsoleHost(w, r)
		case isConsoleHost(r), !isFile && !isFolder, r.Method != http.MethodGet && r.Method != http.MethodHead, routed(routes, r):
			routes.ServeHTTP(w, r)
		case isFolder:
			target := *r.URL
			target.Path, target.RawPath = target.Path+"/", ""
			http.Redirect(w, r, target.RequestURI(), http.StatusFound)
		default:
			serveOwn(w, r, name, file)
		}
	})
}

func routed(routes *http.ServeMux, r *http.Request) bool {
	_, pattern := routes.Handler(r)
	return pattern != "" && pattern != "/"
}

func serveOwn(w http.ResponseWriter, r *http.Request, name string, file content.PageFile) {
	w.Header().Set("Content-Security-Policy", ownPolicy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-cache")
	ext := strings.ToLower(path.Ext(name))
	serveBytes(w, r, cmp.Or(assetTypes[ext], imageTypes[ext], ownTypes[ext], "application/octet-stream"), file.Hash, file.Data)
}
