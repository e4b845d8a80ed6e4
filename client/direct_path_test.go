package client

import (
	"testing"
	"time"

	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

func TestADirectLinkIsHeardOnlySoOften(t *testing.T) {
	s, began := NewStation(Config{Game: Game{Schema: new(schema.Schema)}}), time.Unix(1e9, 0)
	s.link.contacts.all = []*contact{{player: 2, meeting: meeting{link: 1}, path: path{open: true}}}
	for i := range 10 * maxHeard {
		s.DirectReceive(began.Add(2*time.Second*time.Duration(i)/(10*maxHeard)), 1, []byte{byte(wire.Asking)})
	}
	if answers := len(s.Output().Direct); answers != 2*maxHeard {
		t.Errorf("%d of %d datagrams in two seconds were answered", answers, 10*maxHeard)
	}
}
