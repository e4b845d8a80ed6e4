package node_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/node"
	"github.com/orrery/orrery/transport/native"
)

// issue writes a new certificate for loopback to a file, and its key to FILE.key. It returns how to trust it.
func issue(t *testing.T, file string) *tls.Config {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	write(t, file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	write(t, file+".key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}))
	roots := x509.NewCertPool()
	roots.AddCert(must(x509.ParseCertificate(der)))
	return &tls.Config{RootCAs: roots}
}

func reaches(t *testing.T, url string, trust *tls.Config) bool {
	link, err := native.Dialer(url, native.Options{TLS: trust})(t.Context())
	return err == nil && link.Close() == nil
}

// sighting is a log that notes whether some text has been in it.
type sighting struct {
	text string
	seen atomic.Bool
}

func (s *sighting) Write(line []byte) (int, error) {
	s.seen.CompareAndSwap(false, strings.Contains(string(line), s.text))
	return len(line), nil
}

func TestTLSFilesAreReadAgain(t *testing.T) {
	t.Parallel()
	o := node.Options{Data: t.TempDir()}
	plain := start(t, o)
	token := signIn(t, plain)
	stop(t, plain)

	file, complaint := filepath.Join(t.TempDir(), "site.pem"), &sighting{text: "the last good certificate stays"}
	first := issue(t, file)
	o.Settings, o.Log = node.Settings{TLSCert: file, TLSKey: file + ".key", NoUDP: true}, slog.New(slog.NewTextHandler(complaint, nil))
	n := start(t, o)
	p := connect(t, token, native.Dialer(n.URL(), native.Options{TLS: first}))
	p.play("roam")

	write(t, file, []byte("half a file"))
	await(t, "a complaint", complaint.seen.Load)
	if !reaches(t, n.URL(), first) {
		t.Error("a bad file put the good certificate out of use")
	}
	second := issue(t, file)
	await(t, "the second certificate", func() bool { return reaches(t, n.URL(), second) })
	if p.playsOn(); reaches(t, n.URL(), first) || p.links.Load() != 1 || p.Protocol() != "websocket" {
		t.Errorf("the first certificate is still shown, or the player has had %d links, by %s", p.links.Load(), p.Protocol())
	}
}

func TestADrainBehindHAProxy(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("haproxy"); err != nil {
		t.Skip("HAProxy is not installed (on Debian: sudo apt-get install haproxy)")
	}
	// The port stays held, and HAProxy inherits it.
	port := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer port.Close()
	socket, file, url := must(port.File()), filepath.Join(t.TempDir(), "site.pem"), "https://"+port.Addr().String()
	defer socket.Close()
	trust := issue(t, file)

	o := node.Options{Database: database(t), Settings: node.Settings{AdminKey: adminKey, Advertise: url, TrustedProxies: []string{"127.0.0.1"}, NoUDP: true}}
	nodes := []*node.Node{start(t, o), start(t, o), start(t, o)}
	acquaint(t, nodes...)
	proxy := exec.CommandContext(t.Context(), "haproxy", "-db", "-f", "../../deploy/haproxy.cfg")
	proxy.Env, proxy.Stderr, proxy.ExtraFiles = []string{"BIND=fd@3", "CERTIFICATE=" + file}, t.Output(), append(proxy.ExtraFiles, socket)
	for i, n := range nodes {
		proxy.Env = append(proxy.Env, fmt.Sprintf("NODE%d=%s", i+1, strings.TrimPrefix(n.URL(), "http://")))
	}
	if err := proxy.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = proxy.Wait() }) // it is killed with the test's context
	if offer := ask(http.MethodGet, nodes[0].URL()+"/v1/links").body; strings.Contains(offer, "nodes") || strings.Contains(offer, "udp") {
		t.Errorf("a node behind one address offers %s", offer)
	}

	p := connect(t, signIn(t, nodes[0]), native.Dialer(url, native.Options{TLS: trust}))
	defer p.Close()
	before := p.play("roam")
	var home *node.Node
	for _, n := range nodes {
		if metric(t, n, "players") == 1 {
			home = n
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	if err := home.Drain(ctx); err != nil {
		t.Fatal(err)
	}
	stop(t, home)
	if after := p.playsOn(); after.Reign != before.Reign || after.Inventory["ticket"] != 1 || p.links.Load() != 2 {
		t.Errorf("after %d links, the player has %+v", p.links.Load(), after)
	}
}
