package content

// MaxUnproven is the largest allowance of unproven payouts.
const MaxUnproven = 100

// Audit says how closely the server checks the players who host.
type Audit struct {
	Enabled bool

	// Share is the chance, from 0 to 1, that a window outside any encounter is audited.
	Share float64

	// Unproven is how many times a week a player is paid valuable rewards for
	// play that they hosted, and that could not be audited.
	Unproven int
}

func (l *loader) audit(n *node) Audit {
	a := Audit{Enabled: true, Share: 0.02, Unproven: 3}
	if !l.section(n, "audit", "enabled", "share", "unproven") {
		return a
	}
	a.Enabled, a.Unproven = l.Bool(n.Get("enabled"), a.Enabled), l.Int(n.Get("unproven"), a.Unproven, 0, MaxUnproven)
	if a.Share = l.Number(n.Get("share"), a.Share); a.Share < 0 || a.Share > 1 {
		l.Wrong(n.Get("share"), "from 0 to 1, such as 0.05 for one window in twenty")
	}
	return a
}
