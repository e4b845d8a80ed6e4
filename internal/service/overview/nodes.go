package overview

import (
	"context"
	"runtime/metrics"
	"slices"
	"sync"
	"time"

	"github.com/orrery/orrery/actor"
	"github.com/orrery/orrery/internal/cputime"
	"github.com/orrery/orrery/internal/service"
)

// Each node keeps its own latest samples, in memory.
const (
	SampleEvery = 2 * time.Second
	MaxSamples  = 300

	// AnswerWithin is how long a list waits for a node or an instance.
	AnswerWithin = 2 * time.Second
)

// GaugeKind is that of the actor that gives a node's samples. It must run on the node that its key names.
const GaugeKind = "gauge"

// Sample is a node's load at a moment.
type Sample struct {
	Time    time.Time `json:"time"`
	Players int       `json:"players"`
	Actors  int       `json:"actors"`
	CPU     float64   `json:"cpu" doc:"Cores in use since the sample before"`
	Memory  uint64    `json:"memory" doc:"Bytes that Go's runtime holds"`
	Lag     float64   `json:"lag_ms" doc:"How long a message waits for its actor"`
}

// Samples is a gauge's answer.
type Samples struct {
	Samples []Sample
	Audits  Audits
}

// Audits counts what a node has done about audits since it started.
type Audits struct {
	Sealed   int64   `json:"sealed" doc:"Windows that hosts have sealed"`
	Passed   int64   `json:"passed"`
	Failed   int64   `json:"failed"`
	Unproven int64   `json:"unproven" doc:"Windows that were wanted, and neither passed nor failed"`
	Queued   int64   `json:"queued" doc:"Replays that are waiting or running now"`
	CPU      float64 `json:"cpu_seconds" doc:"Of the worker processes"`
}

// Node is a member of the cluster.
type Node struct {
	Name     string   `json:"name"`
	URL      string   `json:"url"`
	Draining bool     `json:"draining"`
	Full     bool     `json:"full"`
	Samples  []Sample `json:"samples" doc:"Oldest first. There are none if the node did not answer"`
	Audits   Audits   `json:"audits"`
}

// Nodes is all of them.
type Nodes struct {
	Nodes []Node `json:"nodes"`
}

// meter is how much CPU time the process had used at some time.
type meter struct {
	at   time.Time
	used time.Duration
}

func readMeter(now time.Time) meter { return meter{now, cputime.Used()} }

func (s *Service) sample(context.Context) error {
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(memory)
	now := readMeter(s.node.Now())
	sample := Sample{Time: now.at.UTC().Truncate(time.Millisecond), Memory: memory[0].Value.Uint64() - memory[1].Value.Uint64()}
	s.Load(&sample)

	s.mu.Lock()
	defer s.mu.Unlock()
	sample.CPU, s.meter = float64(now.used-s.meter.used)/float64(max(now.at.Sub(s.meter.at), 1)), now
	s.samples = append(s.samples[max(len(s.samples)+1-MaxSamples, 0):], sample)
	return nil
}

// Kind returns the gauges' kind.
func (s *Service) Kind() actor.Kind {
	return actor.Kind{Name: GaugeKind, Messages: []any{Samples{}}, New: func(string) actor.Actor { return gauge{s} }}
}

type gauge struct{ *Service }

func (gauge) Start(*actor.Turn, [][]byte) error { return nil }

func (gauge) Wake(*actor.Turn) {}

func (g gauge) Receive(t *actor.Turn, from actor.ID, _ any) {
	g.mu.Lock()
	defer g.mu.Unlock()
	t.Send(from, Samples{slices.Clone(g.samples), g.Audits()})
}

func (s *Service) nodes(ctx context.Context, _ service.Caller, _ *struct{}) (Nodes, error) {
	ctx, cancel := context.WithTimeout(ctx, AnswerWithin)
	defer cancel()
	members := s.Members()
	nodes := make([]Node, len(members))
	var asking sync.WaitGroup
	for i, m := range members {
		asking.Go(func() {
			answer, _ := s.node.Actors.Call(ctx, actor.ID{Kind: GaugeKind, Key: m.Name}, Samples{})
			given, _ := answer.(Samples)
			nodes[i] = Node{m.Name, m.URL, m.Draining, m.Full, append([]Sample{}, given.Samples...), given.Audits}
		})
	}
	asking.Wait()
	return Nodes{nodes}, nil
}
