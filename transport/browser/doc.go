// Package browser dials a node from WebAssembly, in a page or a Web Worker:
// over WebTransport, or over WebSocket where that is missing or blocked. With
// the page's help it also links stations directly, by WebRTC.
//
// It is empty except for GOOS=js. To keep the download small it imports none of
// net/http, crypto/tls and encoding/json.
package browser
