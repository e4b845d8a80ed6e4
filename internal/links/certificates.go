package links

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"maps"
	"sync"
	"time"
)

// Browsers trust a certificate by its hash only if it is valid for under 14
// days. Each of ours is shown for one term, and is valid for a margin on either
// side, for the sake of stations whose clocks are wrong.
const (
	certificateTerm   = 7 * 24 * time.Hour
	certificateMargin = 3 * 24 * time.Hour
)

// certificates makes the self-signed certificate of each term when it is first
// needed. The zero value is ready.
type certificates struct {
	mu     sync.Mutex
	byTerm map[int64]*tls.Certificate
}

// hashes names the current certificate and the next, so that an offer fetched
// just before the term ends is still good just after.
func (c *certificates) hashes(now time.Time) ([]string, error) {
	var hashes []string
	for _, t := range []time.Time{now, now.Add(certificateTerm)} {
		cert, err := c.at(t)
		if err != nil {
			return nil, err
		}
		hash := sha256.Sum256(cert.Certificate[0])
		hashes = append(hashes, hex.EncodeToString(hash[:]))
	}
	return hashes, nil
}

// at returns the certificate to show at time t.
func (c *certificates) at(t time.Time) (*tls.Certificate, error) {
	const seconds = int64(certificateTerm / time.Second)
	term := t.Unix() / seconds

	c.mu.Lock()
	defer c.mu.Unlock()
	if cert := c.byTerm[term]; cert != nil {
		return cert, nil
	}
	cert, err := selfSign(time.Unix(term*seconds, 0))
	if err != nil {
		return nil, err
	}
	if c.byTerm == nil {
		c.byTerm = map[int64]*tls.Certificate{}
	}
	maps.DeleteFunc(c.byTerm, func(old int64, _ *tls.Certificate) bool { return old < term-1 })
	c.byTerm[term] = cert
	return cert, nil
}

func selfSign(start time.Time) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "orrery"},
		NotBefore:   start.Add(-certificateMargin),
		NotAfter:    start.Add(certificateTerm + certificateMargin),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, nil
}
