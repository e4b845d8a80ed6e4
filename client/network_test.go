package client_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/fixed"
	"github.com/orrery/orrery/internal/skirmish"
)

var poor = client.Impairment{Delay: 60 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.2}

func (p *practice) impair(with client.Impairment) {
	p.t.Helper()
	if err := p.peer.Station.Impair(with); err != nil {
		p.t.Fatal(err)
	}
}

// measure returns the peer's and the host's view of the network, after a while.
func (p *practice) measure(d time.Duration) (peer, host client.Network) {
	p.run(d)
	return p.peer.Station.Network(p.Clock.Now()), p.host.Station.Network(p.Clock.Now())
}

func TestTrafficIsMeasuredOnceAskedFor(t *testing.T) {
	p := newPractice(t, 1, 100, false)
	if peer, _ := p.measure(0); peer.Received != 0 || peer.Classes != nil {
		t.Errorf("before anyone asked, it measured %+v", peer)
	}
	peer, host := p.measure(3 * time.Second)
	if peer.Hosting || !host.Hosting || peer.Sent == 0 || math.Abs(peer.Sent/host.Received-1) > 0.1 || math.Abs(peer.Received/host.Sent-1) > 0.1 {
		t.Errorf("the peer measures %+v, and the host %+v", peer, host)
	}
	for _, n := range []client.Network{peer, host} {
		// The hare runs, and now and then fires.
		if len(n.Classes) != 2 || n.Classes[0].Class != "unit" || n.Classes[0].BytesPerSecond < 30 || n.Classes[0].BytesPerSecond > host.Sent {
			t.Errorf("the classes are %+v, of %.0f bytes a second", n.Classes, host.Sent)
		}
	}
	if peer.PlayoutDelay < 2*client.TickTime || peer.PlayoutDelay > 4*client.TickTime || peer.Corrections != 0 {
		t.Errorf("on a perfect link the peer measures %+v", peer)
	}
}

func TestAnImpairmentIsFeltOnEitherPathUntilItEnds(t *testing.T) {
	for _, direct := range []bool{false, true} {
		p := newPractice(t, 1, 100, direct)
		p.impair(poor)
		peer, host := p.measure(8 * time.Second)
		for _, n := range []client.Network{peer, host} {
			if n.RoundTrip < 125*time.Millisecond || n.RoundTrip > 160*time.Millisecond || n.Direct != direct {
				t.Errorf("with direct %v, a station measures %+v", direct, n)
			}
		}
		if peer.Loss < 0.1 || peer.Loss > 0.3 {
			t.Errorf("with direct %v, the loss is %.2f", direct, peer.Loss)
		}
		p.impair(client.Impairment{})
		if peer, _ = p.measure(15 * time.Second); peer.RoundTrip > 8*time.Millisecond || peer.Loss > 0.02 {
			t.Errorf("with direct %v, afterwards the peer measures %+v", direct, peer)
		}
	}
}

func TestAnImpairmentFollowsTheSeed(t *testing.T) {
	play := func(with client.Impairment) uint64 {
		p := newPractice(t, 1, 100, false)
		p.impair(with)
		p.run(2 * time.Second)
		return p.Hash()
	}
	if first := play(poor); first != play(poor) || first == play(client.Impairment{}) {
		t.Error("two impaired runs differ, or are the same as one that is not")
	}
}

func TestInputLatency(t *testing.T) {
	p := newPractice(t, 1, 100, false)
	p.impair(client.Impairment{InputLatency: 200 * time.Millisecond})
	start, waited := p.run(time.Second).me.X, time.Duration(0)
	for waited < time.Second && p.frame(skirmish.Controls{MoveX: fixed.One}).me.X == start {
		waited += frameTime
	}
	if (waited - 200*time.Millisecond).Abs() > frameTime {
		t.Errorf("the avatar stood still for %v", waited)
	}
}

func TestAnImpairmentIsBounded(t *testing.T) {
	station := client.NewStation(client.Config{Game: skirmish.Game})
	for want, with := range map[string]client.Impairment{
		"delay (-1ns)": {Delay: -1}, "jitter (2s)": {Jitter: 2 * time.Second}, "latency (1h0m0s)": {InputLatency: time.Hour},
		"loss (1.5)": {Loss: 1.5}, "loss (NaN)": {Loss: math.NaN()},
	} {
		if err := station.Impair(with); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v", with, err)
		}
	}
}
