package worker

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// maxLastWords is how much of what a child has lately printed is kept, for the log.
const maxLastWords = 8 << 10

// Stopped is the error of a call that its child did not survive. The request may be to blame.
type Stopped struct {
	Cause string // such as "crashed"

	// LastWords is the end of what the child printed, such as a panic's stack.
	LastWords string
}

func (s *Stopped) Error() string { return "the worker " + s.Cause }

// Process makes one call at a time. It starts a child when it needs one, and keeps
// it for the next call. Its zero value needs a Program and Limits.
type Process struct {
	Program *Program
	Limits  Limits

	child *child
}

type child struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	printed  tail
	exited   chan struct{}
	counted  time.Duration // of its CPU time, what calls have reported
}

// Call returns the function's answer, and the CPU time that it took even if there
// is none. An error that is not a [*Stopped] has nothing to do with the request.
func (p *Process) Call(ctx context.Context, request []byte) (answer []byte, cpu time.Duration, err error) {
	if len(request) > MaxMessage {
		return nil, 0, &Stopped{Cause: "was given too much: " + tooLarge(int64(len(request))).Error()}
	}
	if err := p.ready(ctx); err != nil {
		return nil, 0, fmt.Errorf("starting a worker: %w", err)
	}
	c := p.child
	var h header
	err = c.within(ctx, p.Limits.Wall, func() (err error) {
		if err = write(c.requests, header{CPU: p.Limits.CPU, Memory: p.Limits.Memory}, request); err == nil {
			h, answer, err = read(c.answers)
		}
		return err
	})
	if err == nil {
		c.counted += h.CPU
		return answer, h.CPU, nil
	}
	p.Close()
	state := c.cmd.ProcessState
	cpu = max(state.UserTime()+state.SystemTime()-c.counted, 0)
	stopped := &Stopped{Cause: "crashed", LastWords: c.printed.String()}
	switch {
	case ctx.Err() != nil:
		return nil, cpu, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		stopped.Cause = fmt.Sprintf("gave no answer in %v", p.Limits.Wall)
	case state.ExitCode() == outOfTime:
		stopped.Cause = fmt.Sprintf("took more than %v of CPU time", p.Limits.CPU)
	case state.ExitCode() == outOfMemory:
		stopped.Cause = fmt.Sprintf("took more than %d MiB of memory", p.Limits.Memory>>20)
	}
	return nil, cpu, stopped
}

// Close ends the child, if there is one. A later call starts another.
func (p *Process) Close() {
	if c := p.child; c != nil {
		_ = c.cmd.Process.Kill() // it may have gone already
		<-c.exited
		p.child = nil
	}
}

func (p *Process) ready(ctx context.Context) (err error) {
	if p.child != nil {
		select {
		case <-p.child.exited: // between calls, so no request is to blame
		default:
			return nil
		}
	}
	if p.child, err = p.Program.start(); err != nil {
		return err
	}
	c := p.child
	if err := c.within(ctx, p.Limits.Wall, c.greeted); err != nil {
		p.Close()
		return fmt.Errorf("%w (%v): %s", err, c.cmd.ProcessState, c.printed.String())
	}
	return nil
}

func (p *Program) start() (_ *child, err error) {
	if os.Getenv(variable) != "" {
		return nil, errors.New("this process was started as a worker, and never enlisted the function that it was to run")
	}
	self := "/proc/self/exe" // which is still this build after an upgrade has replaced the file
	if runtime.GOOS != "linux" {
		if self, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	c := &child{cmd: exec.Command(self), exited: make(chan struct{})}
	c.cmd.Args, c.cmd.Env, c.cmd.Stderr = os.Args, append(os.Environ(), variable+"="+p.name, "GOMAXPROCS=1"), &c.printed
	if c.requests, err = c.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := c.cmd.Start(); err != nil {
		return nil, err
	}
	c.answers = bufio.NewReader(answers)
	go func() {
		defer close(c.exited)
		_ = c.cmd.Wait() // ProcessState says how it ended
	}()
	return c, nil
}

func (c *child) greeted() error {
	for {
		if line, err := c.answers.ReadString('\n'); err != nil || strings.HasSuffix(line, greeting) {
			return err
		}
	}
}

// within kills the child if an exchange with it outlasts a time, or the context.
func (c *child) within(ctx context.Context, patience time.Duration, exchange func() error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	spare := context.AfterFunc(ctx, func() { _ = c.cmd.Process.Kill() })
	if err := exchange(); spare() {
		return err
	}
	return ctx.Err()
}

// tail keeps the end of what is written to it. It is read only after the child has exited.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	t.text = t.text[max(len(t.text)-maxLastWords, 0):]
	return len(p), nil
}

func (t *tail) String() string { return string(t.text) }
