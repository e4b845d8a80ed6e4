package rendezvous

import (
	"fmt"
	"net"
	"reflect"
	"strings"
	"testing"
)

const (
	mdnsName = "0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0.local"
	password = "abcdefghijklmnopqrst+/"
)

var (
	fingerprint = strings.ReplaceAll(fingerprintShape, "xx", "a7")
	keys        = "webrtc/1 user " + password + " " + fingerprint
)

func TestASignalHoldsOnlyKeysAndUDPAddresses(t *testing.T) {
	sdp := "v=0\r\na=ice-ufrag:user\r\na=ice-pwd:" + password + "\r\na=fingerprint:sha-256 " + strings.ToUpper(fingerprint) + "\r\n" +
		"a=candidate:1 1 udp 1 203.0.113.7 5001 typ srflx raddr 10.0.0.9 rport 5001\r\n" +
		"a=candidate:2 1 tcp 1 10.0.0.9 5002 typ host tcptype passive\r\n" +
		"a=candidate:3 2 udp 1 10.0.0.9 5003 typ host\r\na=candidate:4 1 udp 1 127.0.0.1 5004 typ host\r\n"
	want := keys
	for i := range 10 {
		sdp += fmt.Sprintf("a=candidate:5 1 UDP 1 10.0.0.%d 6000 typ host\r\n", i+1)
		if i < MaxCandidates-1 {
			want += fmt.Sprintf(" 10.0.0.%d 6000", i+1)
		}
	}
	want += " 203.0.113.7 5001"

	d := fromSDP(sdp, Scope{})
	if got := string(d.signal()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if heard, err := fromSignal(d.signal(), Scope{}); err != nil || !reflect.DeepEqual(fromSDP(heard.sdp(true), Scope{}), d) {
		t.Errorf("the other end makes %+v of it: %v", heard, err)
	}
	if got := string(fromSDP(sdp, Scope{Loopback: true}).signal()); got != keys+" 127.0.0.1 5004" {
		t.Errorf("on loopback, got %s", got)
	}
}

func TestWhichCandidatesAreTried(t *testing.T) {
	scopes := map[string]Scope{"native": {}, "browser": {Names: true}, "loopback": {Loopback: true, Names: true}}
	for address, want := range map[string]string{
		"203.0.113.7 5000": "native browser", "192.168.1.4 1024": "native browser", "2001:db8::1 5000": "native browser",
		mdnsName + " 5000": "browser", "127.0.0.1 5000": "loopback", "::1 5000": "loopback",

		"203.0.113.7 53": "", "127.0.0.1 123": "", "203.0.113.7 65536": "", "203.0.113.7 x": "",
		"0.0.0.0 5000": "", "0.1.2.3 5000": "", "255.255.255.255 5000": "", "224.0.0.251 5353": "", "ff02::1 5000": "",
		"169.254.7.7 5000": "", "fe80::1 5000": "", "2001:db8::1%eth0 5000": "", "::ffff:127.0.0.1 5000": "",
		"example.com 5000": "", "printer.local 5000": "",
	} {
		for name, scope := range scopes {
			d, err := fromSignal([]byte(keys+" "+address), scope)
			if tried := len(d.candidates) == 1; err != nil || tried != strings.Contains(want, name) {
				t.Errorf("%s, in the %s scope: tried is %v, and the error %v", address, name, tried, err)
			}
		}
	}

	many := keys + strings.Repeat(" 203.0.113.7 5000", 3)
	for port := range 40 {
		many += fmt.Sprint(" 203.0.113.7 ", 6000+port)
	}
	if d, _ := fromSignal([]byte(many), Scope{}); len(d.candidates) != MaxCandidates || d.candidates[1].port != 6000 {
		t.Errorf("of many candidates, these are tried: %v", d.candidates)
	}
}

func TestMalformedSignals(t *testing.T) {
	for signal, want := range map[string]string{
		"":                                   "form",
		strings.Replace(keys, "/1", "/2", 1): "form",
		strings.Replace(keys, "user", "us\r\na=er", 1):            "credentials",
		strings.Replace(keys, "user", strings.Repeat("u", 65), 1): "credentials",
		strings.Replace(keys, password, "short", 1):               "credentials",
		keys + ":a7":                           "fingerprint",
		strings.Replace(keys, "a7", "\r\n", 1): "fingerprint",
	} {
		if _, err := fromSignal([]byte(signal), Scope{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want an error about its %s", signal, err, want)
		}
	}
}

func TestIsLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"127.0.0.1": true, "::1": true, "0.0.0.0": true, "LocalHost.": true, "game.localhost": true,
		"notlocalhost": false, "localhost.example.com": false, "10.0.0.1": false,
	} {
		if IsLoopback(host) != want {
			t.Errorf("%s: want %v", host, want)
		}
	}
}

// FuzzSignal checks that whatever another station says, this one's WebRTC stack is told only of a few addresses in scope.
func FuzzSignal(f *testing.F) {
	f.Add(keys+" 203.0.113.7 5000 2001:db8::1 1024 "+mdnsName+" 6000 127.0.0.1 5000", false, true)
	f.Add(description{"user", password, fingerprint, []candidate{{"::1", 5000}}}.sdp(true), true, false)
	f.Fuzz(func(t *testing.T, text string, loopback, names bool) {
		scope := Scope{loopback, names}
		if own := fromSDP(text, scope); len(own.candidates) > MaxCandidates {
			t.Fatalf("an end offers %v", own.candidates)
		}
		d, err := fromSignal([]byte(text), scope)
		if err != nil {
			return
		}
		sdp := d.sdp(true)
		added := strings.Count(sdp, "\n") - strings.Count(description{}.sdp(true), "\n")
		if again := fromSDP(sdp, scope); added != len(d.candidates) || added > MaxCandidates || !reflect.DeepEqual(again, d) {
			t.Fatalf("%+v makes the SDP\n%s", d, sdp)
		}
		for _, c := range d.candidates {
			if ip := net.ParseIP(c.host); c.port < 1024 || ip.IsLoopback() != loopback || ip.IsMulticast() || ip.IsLinkLocalUnicast() || ip == nil && !names {
				t.Fatalf("%v is tried in the scope %+v", c, scope)
			}
		}
	})
}
