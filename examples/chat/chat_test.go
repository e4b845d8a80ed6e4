package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
)

// A terminal is one person's run of the program.
type terminal struct {
	t      *testing.T
	name   string
	keys   io.WriteCloser
	screen chan string
}

func open(t *testing.T, url, name string, observing bool) *terminal {
	in, keys := io.Pipe()
	screen, out := io.Pipe()
	p := &terminal{t, name, keys, make(chan string, 1000)}
	done := make(chan error, 1)
	go func() { done <- visit(t.Context(), url, name, observing, in, out); out.Close() }()
	go func() {
		for lines := bufio.NewScanner(screen); lines.Scan(); {
			p.screen <- lines.Text()
		}
	}()
	t.Cleanup(func() {
		keys.Close()
		if err := <-done; err != nil {
			t.Errorf("%s: %v", name, err)
		}
	})
	return p
}

func (p *terminal) types(line string) { fmt.Fprintln(p.keys, line) }

func (p *terminal) next() string {
	p.t.Helper()
	select {
	case line := <-p.screen:
		return line
	case <-time.After(30 * time.Second):
		p.t.Fatalf("%s is shown nothing", p.name)
		return ""
	}
}

func (p *terminal) reads(want string) {
	p.t.Helper()
	if got := p.next(); got != want {
		p.t.Fatalf("%s reads %q, want %q", p.name, got, want)
	}
}

// sees asks who is there until the answer is right. Nothing may be heard meanwhile.
func (p *terminal) sees(want string) {
	p.t.Helper()
	got := ""
	for range 1000 {
		p.types("/who")
		if got = p.next(); got == "here: "+want || !strings.HasPrefix(got, "here: ") {
			break
		}
	}
	if got != "here: "+want {
		p.t.Fatalf("%s reads %q, want to see %q", p.name, got, want)
	}
}

func TestWordsReachOnlyTheRoom(t *testing.T) {
	node, err := serve(t.Context(), "127.0.0.1:0", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { node.Close() })
	ada := open(t, node.URL(), "Ada", false)
	ada.sees("Ada in square")
	bo, cy, di := open(t, node.URL(), "Bo", false), open(t, node.URL(), "Cy", false), open(t, node.URL(), "Di", false)
	spy := open(t, node.URL(), "Spy", true)
	cy.types("/go town inn")
	di.types("/go forest square")
	for _, p := range []*terminal{ada, bo, cy, spy} {
		p.sees("Ada in square, Bo in square, Cy in inn")
	}
	di.sees("Di in square")

	bo.types("hello \x1b[2J")
	ada.reads(`Bo: hello \x1b[2J`)
	spy.reads(`Bo: hello \x1b[2J`)
	spy.types("psst")
	spy.reads("an observer cannot speak")

	// Cy and Di come to the square. The first thing that each hears is said after that.
	cy.types("/go town square")
	di.types("/go town square")
	for _, p := range []*terminal{ada, cy, di} {
		p.sees("Ada in square, Bo in square, Cy in square, Di in square")
	}
	ada.types("welcome")
	for _, p := range []*terminal{bo, cy, di, spy} {
		p.reads("Ada: welcome")
	}
}
