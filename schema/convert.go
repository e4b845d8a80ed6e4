package schema

// A Conversion maps records from one version of a table to another, by field name.
// It is safe for concurrent use, and allocates nothing.
type Conversion struct {
	From, To *Table

	moves []move
}

// A move is a run of bytes that two records share.
type move struct{ from, to, size int }

// NewConversion matches the fields that have the same name and type in both tables.
// Either table may be the newer.
func NewConversion(from, to *Table) *Conversion {
	c := &Conversion{From: from, To: to}
	for i := range to.Fields {
		dst := &to.Fields[i]
		src := from.Field(dst.Name)
		if src == nil || !sameType(src, dst) {
			continue
		}
		if n := len(c.moves); n > 0 {
			if last := &c.moves[n-1]; last.from+last.size == src.Offset && last.to+last.size == dst.Offset {
				last.size += dst.Size
				continue
			}
		}
		c.moves = append(c.moves, move{src.Offset, dst.Offset, dst.Size})
	}
	return c
}

// Convert sets dst, a record of To, from src, a record of From. Fields that From lacks get their defaults.
// The records must not overlap.
func (c *Conversion) Convert(dst, src []byte) {
	c.To.Reset(dst)
	c.Update(dst, src)
}

// Update is [Conversion.Convert], but leaves the fields that From lacks as they are.
func (c *Conversion) Update(dst, src []byte) {
	for _, m := range c.moves {
		copy(dst[m.to:m.to+m.size], src[m.from:m.from+m.size])
	}
}
