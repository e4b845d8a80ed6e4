package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

var (
	unruly *Program
	hoard  [][]byte
)

func TestMain(m *testing.M) {
	stdout := os.Stdout
	if os.Getenv(variable) != "" {
		fmt.Print("a banner, with no end of line")
	}
	unruly = Enlist("unruly", func(request []byte) []byte {
		fmt.Fprintln(stdout, "asked to", string(request))
		switch string(request) {
		case "panic":
			panic("no such unit")
		case "spin":
			for n := 0; n >= 0; {
				n ^= 1
			}
		case "hoard":
			for {
				hoard = append(hoard, make([]byte, 1<<20))
			}
		case "litter":
			for range 100 {
				hoard = [][]byte{make([]byte, 1<<20)}
			}
		case "recurse":
			hoard = make([][]byte, recurse(0))
		case "block":
			select {}
		}
		return fmt.Append(nil, os.Getpid())
	})
	goleak.VerifyTestMain(m)
}

func recurse(depth int) int {
	if depth < 0 {
		return 0
	}
	return recurse(depth+1) + 1
}

var roomy = Limits{CPU: time.Minute, Memory: 48 << 20, Wall: time.Minute}

func mustCall(t *testing.T, p *Process, request string) (pid string) {
	t.Helper()
	answer, _, err := p.Call(t.Context(), []byte(request))
	if err != nil || len(answer) == 0 {
		t.Fatalf("%s: %q, %v", request, answer, err)
	}
	return string(answer)
}

func TestAChildIsKeptUntilItMisbehaves(t *testing.T) {
	p := &Process{Program: unruly, Limits: roomy}
	defer p.Close()
	last := mustCall(t, p, "behave")
	if again := mustCall(t, p, "litter"); again != last || last == fmt.Sprint(os.Getpid()) {
		t.Errorf("process %d was answered by %s and then %s", os.Getpid(), last, again)
	}
	for _, c := range []struct {
		request, cause, words string
		limits                Limits
	}{
		{"panic", "crashed", "no such unit", roomy},
		{"spin", "took more than 50ms of CPU time", "asked to spin", Limits{50 * time.Millisecond, roomy.Memory, roomy.Wall}},
		{"hoard", "took more than 48 MiB of memory", "", roomy},
		{"recurse", "took more than 48 MiB of memory", "", roomy},
		{"block", "gave no answer in 50ms", "", Limits{roomy.CPU, roomy.Memory, 50 * time.Millisecond}},
	} {
		p.Limits = c.limits
		_, cpu, err := p.Call(t.Context(), []byte(c.request))
		if s, ok := errors.AsType[*Stopped](err); !ok || s.Cause != c.cause || !strings.Contains(s.LastWords, c.words) {
			t.Errorf("%s: %#v", c.request, err)
		}
		if c.request == "spin" && cpu < c.limits.CPU {
			t.Errorf("spinning is said to have cost %v", cpu)
		}
		p.Limits = roomy
		if next := mustCall(t, p, "behave"); next == last {
			t.Errorf("the child outlived %s", c.request)
		} else {
			last = next
		}
	}
}

func TestNoRequestIsBlamedForWhatElseEndsAChild(t *testing.T) {
	p := &Process{Program: unruly, Limits: roomy}
	defer p.Close()
	mustCall(t, p, "behave")
	p.child.requests.Close() // as when the parent dies
	<-p.child.exited
	mustCall(t, p, "behave")

	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, _, err := p.Call(ctx, []byte("block")); !errors.Is(err, context.Canceled) || p.child != nil {
		t.Errorf("a cancelled call gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	var seed bytes.Buffer
	_ = write(&seed, header{CPU: time.Second, Memory: 1 << 20}, []byte("evidence"))
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		h, body, err := read(bytes.NewReader(data))
		var again bytes.Buffer
		if err == nil && (write(&again, h, body) != nil || !bytes.HasPrefix(data, again.Bytes())) {
			t.Errorf("%x is written back as %x", data, again.Bytes())
		}
	})
}
