package auditor_test

import (
	"slices"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/auditor"
	"github.com/orrery/orrery/internal/mail"
	"github.com/orrery/orrery/internal/wire"
)

// FuzzHosts has player 1 send anything, in any reign, between elections and
// restarts. Player 2 must come to no harm, and a held reward must be decided.
func FuzzHosts(f *testing.F) {
	f.Add([]byte{0, 1, 200, 1, 2, 0, 4, 0, 90, 5, 0, 0, 2, 1, 0})
	f.Add([]byte{1, 3, 1, 3, 0, 0, 4, 0, 255, 3, 0, 0, 1, 1, 7, 6, 0, 0, 5, 0, 0})
	f.Fuzz(func(t *testing.T, program []byte) {
		h := newHarness(t, 0)
		liar, restarted := h.elect(1, nil), false
		h.order(mail.Watch)
		for program = program[:min(len(program), 3*auditor.MaxReigns)]; len(program) >= 3; program = program[3:] {
			window, n := uint32(int8(program[1])), uint32(program[2])
			reign := h.oversight.Reign - wire.Reign(n>>6)
			switch program[0] % 7 {
			case 0:
				liar.send(&wire.Report{Reign: reign, Window: window})
			case 1:
				liar.send(&wire.Seal{Reign: reign, Window: window, Last: n&1 != 0, Size: [...]uint32{windowSize, 0, 1, 1 << 31}[n>>1&3]})
			case 2:
				liar.send(&wire.Answer{Reign: reign, Window: window, Size: n & 1 * windowSize, Offset: n & 2, Data: make([]byte, n&12)})
			case 3:
				if h.oversight.Host == 1 {
					h.elect(2, nil)
				} else {
					liar = h.elect(1, nil)
				}
			case 4:
				h.Run(time.Duration(n) * 50 * time.Millisecond)
			case 5:
				h.restart()
				restarted = true
			case 6:
				liar.gone = !liar.gone
			}
			h.Run(50 * time.Millisecond)
		}
		cheats, doubted := h.prove(auditor.MaxWait + 2*auditor.Patience)
		if slices.Contains(cheats, 2) || !restarted && slices.Contains(doubted, 2) {
			t.Errorf("cheats %v, doubted %v", cheats, doubted)
		}
	})
}
