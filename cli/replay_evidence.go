package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/client"
	"github.com/orrery/orrery/internal/audit"
	"github.com/orrery/orrery/schema"
)

// evidenceExtension is how evidence is told from other files, as it begins with no magic.
const evidenceExtension = ".evidence"

// auditReport is what "orrery replay" prints of a case's evidence.
type auditReport struct {
	Result string        `json:"result"`
	Player schema.Player `json:"player"`
	Fault  string        `json:"fault"`
	Tick   uint32        `json:"tick"`
	Reason string        `json:"reason"`
}

func replayEvidence(cmd *cobra.Command, game client.Game, name string, file []byte, asJSON bool) error {
	var evidence audit.Evidence
	if err := evidence.Unmarshal(file); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	v := audit.Check(game, &evidence)
	report := auditReport{Result: v.Result.String(), Player: v.Player, Fault: v.Fault.String(), Tick: v.Tick, Reason: v.Reason}
	return conclude(cmd, asJSON, report, v.Result == audit.Passed, func(w io.Writer) {
		fmt.Fprintf(w, "player %d: %s\n", v.Player, printable(v.String()))
	})
}
