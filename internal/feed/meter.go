package feed

import "github.com/orrery/orrery/schema"

// Meter counts the bits of snapshots' entries, by class. A nil one counts nothing.
type Meter map[*schema.Table]int

// add ignores a nil class, which is what a mirror has for a removal.
func (m Meter) add(c *class, bits int) {
	if m != nil && c != nil {
		m[c.table] += bits
	}
}

// SetMeter has the entries that are written counted.
func (f *Feed) SetMeter(meter Meter) { f.sender.meter = meter }

// SetMeter has the entries that are read counted.
func (m *Mirror) SetMeter(meter Meter) { m.receiver.meter = meter }
