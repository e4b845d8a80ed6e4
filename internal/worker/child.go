package worker

import (
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/orrery/orrery/internal/cputime"
)

// watchEvery is how long a call may be past a limit before that is noticed.
const watchEvery = 10 * time.Millisecond

// serve answers requests until the parent closes the pipe, or dies.
func serve(work func([]byte) []byte) {
	// A terminal or a service manager signals the whole group, and a parent that is draining still needs its child.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	answers := takeStdout()
	_, err := io.WriteString(answers, greeting)
	for err == nil {
		var limits header
		var request []byte
		if limits, request, err = read(os.Stdin); err != nil {
			return
		}
		began, done := cputime.Used(), make(chan struct{})
		debug.SetMemoryLimit(limits.Memory / 4 * 3) // so that garbage alone never passes the limit
		go watch(began+limits.CPU, limits.Memory, done)
		answer := work(request)
		close(done)
		err = write(answers, header{CPU: cputime.Used() - began}, answer)
	}
}

// watch ends the process if it passes a limit before done is closed. Go preempts
// any loop, so this runs whatever the work is doing.
func watch(cpu time.Duration, memory int64, done <-chan struct{}) {
	held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for ticks := time.Tick(watchEvery); ; {
		select {
		case <-done:
			return
		case <-ticks:
		}
		if metrics.Read(held); int64(held[0].Value.Uint64()-held[1].Value.Uint64()) > memory {
			os.Exit(outOfMemory)
		}
		if cputime.Used() > cpu {
			os.Exit(outOfTime)
		}
	}
}
