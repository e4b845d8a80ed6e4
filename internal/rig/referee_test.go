package rig

import (
	"testing"

	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
	"github.com/orrery/orrery/schema"
)

func TestRefereeSeesASecondHost(t *testing.T) {
	for name, c := range map[string]struct {
		author   schema.Player
		reign    wire.Reign
		accepted bool
		foul     bool
	}{
		"the host's report":              {author: 2, reign: 2, accepted: true},
		"a stale report that is refused": {author: 1, reign: 1},
		"a stale report":                 {author: 1, reign: 1, accepted: true, foul: true},
		"a peer's report":                {author: 1, reign: 2, accepted: true, foul: true},
	} {
		r, activity := newReferee(), mail.Activity("a")
		r.observe(activity, mail.Hosting{Instance: 7, Reign: 1, Host: 1})
		r.observe(activity, mail.Hosting{Instance: 7, Reign: 2, Host: 2})
		report := &wire.Report{Instance: 7, Reign: c.reign}
		r.observe(mail.Instance(7), mail.FromStation{Player: c.author, Message: report})
		if c.accepted {
			r.observe(activity, report)
		}
		if (r.err != nil) != c.foul {
			t.Errorf("%s: the referee says %v", name, r.err)
		}
	}
}
