package virtual

import (
	"errors"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/orrery/orrery/transport"
)

const ms = time.Millisecond

type listener struct {
	clock *Clock
	log   []string // "what@when"
	data  []int
	times []time.Duration
}

func (l *listener) Closed() { l.log = append(l.log, "closed@"+l.clock.Elapsed().String()) }

func (l *listener) Receive(p transport.Packet) {
	n, _ := strconv.Atoi(string(p.Data))
	l.data, l.times = append(l.data, n), append(l.times, l.clock.Elapsed())
	l.log = append(l.log, string(p.Data)+"@"+l.clock.Elapsed().String())
}

func (l *listener) expect(t *testing.T, want ...string) {
	t.Helper()
	l.clock.Run(time.Minute)
	if !slices.Equal(l.log, want) {
		t.Errorf("heard %v, want %v", l.log, want)
	}
}

func connect(conditions *Conditions) (clock *Clock, link *Link, near, far *listener) {
	clock = NewClock()
	near, far = &listener{clock: clock}, &listener{clock: clock}
	link, _ = NewNetwork(clock, 1).Connect(conditions, near, far)
	return clock, link, near, far
}

func send(t *testing.T, link *Link, reliable bool, text string) {
	t.Helper()
	if err := link.Send(transport.Packet{Data: []byte(text), Reliable: reliable}); err != nil {
		t.Fatal(err)
	}
}

func TestDatagramsAreLostRepeatedAndReordered(t *testing.T) {
	clock, link, _, far := connect(&Conditions{Delay: 50 * ms, Jitter: 20 * ms, Loss: 0.2, Duplicate: 0.1})
	for i := range 1000 {
		send(t, link, false, strconv.Itoa(1000+i))
	}
	clock.Run(70 * ms)
	distinct := len(slices.Compact(slices.Sorted(slices.Values(far.data))))
	repeats := len(far.data) - distinct
	if distinct < 750 || distinct > 850 || repeats < 50 || repeats > 110 || slices.IsSorted(far.data) || far.times[0] < 50*ms {
		t.Errorf("%d arrived, with %d repeats, from %v", distinct, repeats, far.times[0])
	}
	if want := (Traffic{1000, 4000}); link.Sent() != want || link.network.Sent() != want {
		t.Errorf("counted %+v", link.Sent())
	}
}

func TestReliablePacketsKeepTheirOrder(t *testing.T) {
	clock, link, _, far := connect(&Conditions{Delay: 50 * ms, Jitter: 20 * ms, Loss: 0.2, Duplicate: 0.5})
	var want []int
	for i := range 1000 {
		want = append(want, i)
		send(t, link, true, strconv.Itoa(i))
		clock.Run(5 * ms)
	}
	if clock.Run(2 * time.Second); !slices.Equal(far.data, want) {
		t.Errorf("received %v", far.data)
	}
}

func TestALossCostsARoundTripAndBlocksWhatFollows(t *testing.T) {
	conditions := &Conditions{Delay: 50 * ms, Loss: 1}
	clock, link, _, far := connect(conditions)
	send(t, link, true, "lost")
	clock.Run(60 * ms)
	conditions.Loss = 0
	send(t, link, true, "behind")
	send(t, link, false, "datagram")
	far.expect(t, "datagram@110ms", "lost@160ms", "behind@160ms")
}

func TestCloseFollowsReliablePackets(t *testing.T) {
	_, link, near, far := connect(&Conditions{Delay: 50 * ms})
	send(t, link, true, "bye")
	send(t, link.peer, true, "too late")
	link.Close()
	link.Close()
	far.expect(t, "bye@50ms", "closed@50ms")
	near.expect(t, "closed@0s")
	for _, end := range []*Link{link, link.peer} {
		if err := end.Send(transport.Packet{}); !errors.Is(err, transport.ErrClosed) {
			t.Errorf("sending on a closed link: %v", err)
		}
	}
}

func TestOutages(t *testing.T) {
	for name, test := range map[string]struct {
		begin func(*Link)
		want  []string
	}{
		"stall":          {func(l *Link) { l.Stall(time.Second) }, []string{"D1@1s", "R1@1s", "D2@1.05s", "R2@1.05s"}},
		"partition":      {func(l *Link) { l.peer.Partition(time.Second) }, []string{"R1@1s", "R2@1.05s"}},
		"long partition": {func(l *Link) { l.Partition(11 * time.Second) }, []string{"closed@10s"}},
		"sever":          {(*Link).Sever, []string{"closed@10s"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, link, near, far := connect(&Conditions{Delay: 50 * ms})
			send(t, link, false, "D1")
			send(t, link, true, "R1")
			test.begin(link)
			send(t, link, false, "D2")
			send(t, link, true, "R2")
			link.network.clock.Run(time.Minute)
			if slices.Sort(far.log); !slices.Equal(far.log, slices.Sorted(slices.Values(test.want))) {
				t.Errorf("heard %v, want %v", far.log, test.want)
			}
			if closed := slices.Contains(test.want, "closed@10s"); closed != slices.Equal(near.log, test.want) {
				t.Errorf("the near end heard %v", near.log)
			}
		})
	}
}

func TestSizeLimits(t *testing.T) {
	_, link, near, _ := connect(nil)
	for reliable, limit := range map[bool]int{false: transport.MaxDatagram, true: transport.MaxReliable} {
		if err := link.Send(transport.Packet{Data: make([]byte, limit+1), Reliable: reliable}); !errors.Is(err, transport.ErrTooLarge) {
			t.Errorf("sending %d bytes: %v", limit+1, err)
		}
		send(t, link, reliable, string(make([]byte, limit)))
	}
	for range transport.MaxBacklog/transport.MaxReliable - 1 {
		send(t, link, true, string(make([]byte, transport.MaxReliable)))
	}
	if err := link.Send(transport.Packet{Data: []byte{1}, Reliable: true}); !errors.Is(err, transport.ErrBacklog) {
		t.Errorf("sending past the backlog: %v", err)
	}
	near.expect(t, "closed@0s")
}

type deaf struct{}

func (deaf) Receive(transport.Packet) {}
func (deaf) Closed()                  {}

func TestADatagramAllocatesOnlyItsCopy(t *testing.T) {
	clock, packet := NewClock(), transport.Packet{Data: make([]byte, 100)}
	link, _ := NewNetwork(clock, 1).Connect(nil, deaf{}, deaf{})
	if n := testing.AllocsPerRun(100, func() { _ = link.Send(packet); clock.Run(ms) }); n != 1 {
		t.Errorf("%v allocations", n)
	}
}
