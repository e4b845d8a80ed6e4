package framed

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"sync"
	"time"
)

const (
	// MaxNodes is how many other nodes an offer names, and a dialer takes from one.
	MaxNodes = 8

	// maxKnown is how many nodes a dialer remembers, and so asks in one dial.
	maxKnown = 2 * MaxNodes

	// AskNextAfter is how long one node has to give its offer before another is asked too.
	AskNextAfter = 300 * time.Millisecond
)

var errDraining = errors.New("the node is stopping")

// Known is the nodes that a dialer has heard of, likeliest first. The zero value knows none.
type Known struct {
	mu    sync.Mutex
	nodes []*url.URL
}

func same(a *url.URL) func(*url.URL) bool {
	return func(b *url.URL) bool { return a.String() == b.String() }
}

// next returns the likeliest node that has not been asked, or nil. Home is always among them.
func (k *Known) next(home *url.URL, asked []*url.URL) *url.URL {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !slices.ContainsFunc(k.nodes, same(home)) {
		k.nodes = append(k.nodes, home)
	}
	for _, node := range k.nodes {
		if len(asked) <= maxKnown && !slices.ContainsFunc(asked, same(node)) {
			return node
		}
	}
	return nil
}

// learn puts the nodes that an offer names ahead of older hearsay.
func (k *Known) learn(home *url.URL, named []string) {
	var fresh []*url.URL
	for _, text := range named[:min(len(named), MaxNodes)] {
		// The player's token must not go from a private connection to an open one.
		if node, err := ParseServer(text); err == nil && (node.Scheme == "https" || home.Scheme == "http") {
			fresh = append(fresh, node)
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, node := range k.nodes {
		if len(fresh) < maxKnown && !slices.ContainsFunc(fresh, same(node)) {
			fresh = append(fresh, node)
		}
	}
	k.nodes = fresh
}

// rank puts a node first if it has just given a link, and last if it has failed to.
func (k *Known) rank(node *url.URL, good bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.nodes = slices.DeleteFunc(k.nodes, same(node)); good {
		k.nodes = slices.Insert(k.nodes, 0, node)
	} else {
		k.nodes = append(k.nodes, node)
	}
}

// answer is what came of asking a node for its offer.
type answer struct {
	node  *url.URL
	offer Offer
	took  time.Duration
	err   error
}

// choose returns the first node found to have room, or else a full one, which
// still takes a player who is resuming.
func (p Plan) choose(ctx context.Context, home *url.URL) (answer, error) {
	var asking sync.WaitGroup
	defer asking.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var asked []*url.URL
	var full answer
	var failure error
	answers := make(chan answer, maxKnown+1)
	for waiting := 0; ; {
		if node := p.Known.next(home, asked); node != nil {
			asked, waiting = append(asked, node), waiting+1
			asking.Go(func() { answers <- p.ask(ctx, node) })
		} else if waiting == 0 && full.node == nil {
			return answer{}, failure
		} else if waiting == 0 {
			return full, nil
		}
		select {
		case a := <-answers:
			waiting--
			p.Known.learn(home, a.offer.Nodes)
			switch {
			case a.err != nil:
				failure = cmp.Or(failure, a.err)
			case !a.offer.Full:
				return a, nil
			case full.node == nil:
				full = a
			}
		case <-time.After(AskNextAfter):
			if full.node != nil {
				return full, nil // a host that is resuming cannot wait for a silent node
			}
		}
	}
}

func (p Plan) ask(ctx context.Context, node *url.URL) answer {
	began := time.Now()
	offer, err := p.Offer(ctx, node)
	if offer.Draining {
		err = errDraining
	}
	return answer{node, offer, time.Since(began), err}
}
