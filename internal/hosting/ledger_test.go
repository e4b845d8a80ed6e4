package hosting

import (
	"testing"

	"github.com/orrery/orrery/internal/wire"
)

func TestAnOvertakenAuthIsIgnored(t *testing.T) {
	var l ledger
	for _, step := range []struct {
		auth wire.Auth
		held uint32
	}{
		{wire.Auth{Full: true, Serial: 10, Age: 500}, 10},
		{wire.Auth{Serial: 11, Age: 600}, 11},
		{wire.Auth{Full: true, Serial: 90, Age: 500}, 11},
		{wire.Auth{Serial: 91, Age: 500}, 11},
		{wire.Auth{Full: true, Serial: 20, Age: 600}, 20},
	} {
		if err := l.receive(&step.auth, nil, 0); err != nil || l.serial != step.held {
			t.Errorf("after %+v the host holds %d: %v", step.auth, l.serial, err)
		}
	}
}
