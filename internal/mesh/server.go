package mesh

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"math/big"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"
)

const (
	// A route that misses a few pings, or takes no data for writeDeadline, is dialled again.
	pingInterval  = 2 * time.Second
	writeDeadline = 5 * time.Second

	// noClientPort is a port that cannot be opened. With its own option for
	// that, DontListen, the server never gets as far as taking routes.
	noClientPort = 1 << 16

	certificateName = "orrery-cluster"
)

// server is the embedded NATS server. It listens only for other nodes' routes.
type server struct {
	nats    *natsd.Server
	options *natsd.Options
	log     *slog.Logger
	address string
	routes  []string
}

func startServer(ctx context.Context, o Options) (*server, error) {
	listen := cmp.Or(o.Listen, "127.0.0.1:0")
	local, err := net.ResolveTCPAddr("tcp", listen)
	if err != nil {
		return nil, fmt.Errorf("the cluster's address: %w", err)
	}
	host, _, _ := net.SplitHostPort(listen)
	credentials, err := mutualTLS(derive(o.Secret, "routes"))
	if err != nil {
		return nil, err
	}
	s := &server{log: o.Log, options: &natsd.Options{
		ServerName: o.Name, Host: "127.0.0.1", Port: noClientPort, NoSigs: true, NoSystemAccount: true,
		Cluster: natsd.ClusterOpts{
			Name: "orrery", Host: cmp.Or(host, "0.0.0.0"), Port: cmp.Or(local.Port, natsd.RANDOM_PORT), NoAdvertise: true,
			TLSConfig: credentials, TLSTimeout: writeDeadline.Seconds(), PingInterval: pingInterval, WriteDeadline: writeDeadline,
			PoolSize: -1, Compression: natsd.CompressionOpts{Mode: natsd.CompressionOff},
		},
	}}
	if s.nats, err = natsd.NewServer(s.options.Clone()); err != nil {
		return nil, fmt.Errorf("starting NATS: %w", err)
	}
	failed := make(chan error, 1)
	s.nats.SetLogger(logger{o.Log, failed}, false, false)
	s.nats.Start()
	if err := s.await(ctx, failed); err != nil {
		s.stop()
		return nil, fmt.Errorf("listening for other nodes on %s: %w", listen, err)
	}
	if s.address, err = advertised(o.Advertise, s.nats.ClusterAddr()); err != nil {
		s.stop()
		return nil, err
	}
	o.Log.Info("listening for other nodes", "address", s.address)
	return s, nil
}

func (s *server) await(ctx context.Context, failed <-chan error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for s.nats.ClusterAddr() == nil {
		select {
		case <-time.After(time.Millisecond):
		case err := <-failed:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// setRoutes has the server dial these addresses, and dial again whenever a route breaks.
func (s *server) setRoutes(addresses []string) {
	slices.Sort(addresses)
	addresses = slices.DeleteFunc(slices.Compact(addresses), func(a string) bool { return a == s.address })
	if slices.Equal(addresses, s.routes) {
		return
	}
	options := s.options.Clone()
	for _, address := range addresses {
		options.Routes = append(options.Routes, &url.URL{Scheme: "nats-route", Host: address})
	}
	if err := s.nats.ReloadOptions(options); err != nil {
		s.log.Error("the routes to other nodes cannot be changed", "error", err)
		return
	}
	s.routes = addresses
}

func (s *server) stop() {
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
}

// mutualTLS trusts only those who have the same seed, as clients and as servers.
func mutualTLS(seed []byte) (*tls.Config, error) {
	key := ed25519.NewKeyFromSeed(seed)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), DNSNames: []string{certificateName},
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
	}
	// Ed25519 signs the same way every time, so every node makes the same certificate.
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, ServerName: certificateName, ClientAuth: tls.RequireAndVerifyClientCert,
		Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}, RootCAs: trusted, ClientCAs: trusted,
	}, nil
}

// logger passes on the server's lines. Its errors are mostly a dead node being dialled, which the lease reports better.
type logger struct {
	log    *slog.Logger
	failed chan<- error
}

func (l logger) Noticef(string, ...any) {}
func (l logger) Debugf(string, ...any)  {}
func (l logger) Tracef(string, ...any)  {}
func (l logger) Warnf(format string, v ...any) {
	l.log.Debug("NATS", "warning", fmt.Sprintf(format, v...))
}
func (l logger) Errorf(format string, v ...any) {
	l.log.Debug("NATS", "error", fmt.Sprintf(format, v...))
}

func (l logger) Fatalf(format string, v ...any) {
	if err := fmt.Errorf(format, v...); !strings.Contains(err.Error(), ":"+strconv.Itoa(noClientPort)) {
		select {
		case l.failed <- err:
		default:
		}
	}
}
