package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"
)

// patience bounds every process and every wait. It is far more than a loaded machine needs.
const patience = 4 * time.Minute

var binary string

// TestMain builds the command once. It is built without the race detector,
// under which bots could not keep up with real time.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "orrery")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "orrery.exe")
	if out, err := exec.Command("go", "build", "-race=false", "-o", binary, ".").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building the command: %v\n%s", err, out))
	}
	m.Run()
}

// stream is a process's output so far.
type stream struct {
	mu   sync.Mutex
	text bytes.Buffer
	grew chan struct{}
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.grew <- struct{}{}:
	default:
	}
	return s.text.Write(p)
}

func (s *stream) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr stream
	exited         chan struct{}
}

// launch starts the command. It is killed when the test ends.
func launch(t *testing.T, args ...string) *process {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	p := &process{t: t, cmd: exec.CommandContext(ctx, binary, args...), exited: make(chan struct{})}
	t.Cleanup(cancel)
	p.stdout.grew, p.stderr.grew = make(chan struct{}, 1), make(chan struct{}, 1)
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = t.TempDir(), &p.stdout, &p.stderr
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // wait reads the exit code
	}()
	t.Cleanup(func() {
		if code := p.wait(); t.Failed() {
			t.Logf("orrery %q exited with %d\n%s%s", args, code, &p.stdout, &p.stderr)
		}
	})
	return p
}

// wait returns the exit code.
func (p *process) wait() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) signal(signal os.Signal) int {
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
	return p.wait()
}

// await returns the first match of a pattern in one of the process's streams.
func (p *process) await(s *stream, pattern string) string {
	p.t.Helper()
	re := regexp.MustCompile(pattern)
	for exited := false; ; {
		if match := re.FindString(s.String()); match != "" {
			return match
		}
		if exited {
			p.t.Fatalf("the process exited without printing %q", pattern)
		}
		select {
		case <-s.grew:
		case <-p.exited:
			exited = true
		}
	}
}

const anyPort = "127.0.0.1:0"

// serve starts a node, and returns the address that it is ready on.
func serve(t *testing.T, game, listen, data string) (*process, string) {
	t.Helper()
	p := launch(t, "serve", game, "--listen", listen, "--data", data)
	line := p.await(&p.stdout, `127\.0\.0\.1:\d+\n`)
	return p, line[:len(line)-1]
}
