package links

import (
	"crypto/x509"
	"slices"
	"testing"
	"time"
)

func TestCertificatesRotate(t *testing.T) {
	const day = 24 * time.Hour
	var c certificates
	var offered []string
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for now := start; now.Before(start.Add(60 * day)); now = now.Add(7 * time.Hour) {
		shown, err := c.at(now)
		if err != nil {
			t.Fatal(err)
		}
		cert, err := x509.ParseCertificate(shown.Certificate[0])
		if err != nil {
			t.Fatal(err)
		}
		if cert.NotAfter.Sub(cert.NotBefore) >= 14*day || now.Sub(cert.NotBefore) < 3*day || cert.NotAfter.Sub(now) < 3*day {
			t.Fatalf("at %v it shows a certificate valid from %v to %v", now, cert.NotBefore, cert.NotAfter)
		}
		hashes, err := c.hashes(now)
		if err != nil {
			t.Fatal(err)
		}
		if offered != nil && !slices.Contains(offered, hashes[0]) {
			t.Fatalf("at %v it shows a certificate that the last offer did not name", now)
		}
		offered = hashes
	}
	if len(c.byTerm) > 3 {
		t.Errorf("it keeps %d certificates", len(c.byTerm))
	}
}
