package edge

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
)

// Certificate is a TLS certificate and its key, from a pair of PEM files.
type Certificate struct {
	certFile, keyFile string
	cert, key         []byte // as last read
	current           atomic.Pointer[tls.Certificate]
}

// LoadCertificate reads the files for the first time.
func LoadCertificate(certFile, keyFile string) (*Certificate, error) {
	c := &Certificate{certFile: certFile, keyFile: keyFile}
	_, err := c.Reload()
	return c, err
}

// Reload takes up the files if their bytes have changed, however they were
// replaced. After an error, which it gives once for the same bytes, the last
// good pair stays in use. Only one goroutine may call it.
func (c *Certificate) Reload() (changed bool, err error) {
	cert, certErr := os.ReadFile(c.certFile)
	key, keyErr := os.ReadFile(c.keyFile)
	if c.current.Load() != nil && bytes.Equal(cert, c.cert) && bytes.Equal(key, c.key) {
		return false, nil
	}
	c.cert, c.key = cert, key
	var pair tls.Certificate
	if err = errors.Join(certErr, keyErr); err == nil {
		pair, err = tls.X509KeyPair(cert, key)
	}
	if err != nil {
		return false, fmt.Errorf("the TLS certificate in %s, with its key in %s: %w", c.certFile, c.keyFile, err)
	}
	c.current.Store(&pair)
	return true, nil
}

// Config shows the latest good pair. It offers only HTTP/1.1, which a WebSocket needs.
func (c *Certificate) Config() *tls.Config {
	return &tls.Config{
		NextProtos:     []string{"http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.current.Load(), nil },
	}
}
