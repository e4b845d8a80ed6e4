package replica

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/orrery/orrery/internal/suggest"
	"github.com/orrery/orrery/schema"
)

// A sight is how much of an object a station may be sent.
type sight uint8

const (
	publicSight sight = iota
	teamSight
	fullSight
)

func sightFor(a schema.Audience) sight {
	return [...]sight{schema.Everyone: publicSight, schema.TeamOnly: teamSight, schema.OwnerOnly: fullSight}[a]
}

// class is a table with what the config says of it.
type class struct {
	*schema.Table
	Rule
	defaults []byte

	secrecy  sight // needed to see all of it
	plain    bool  // any change is alike: it has one dataset, and no reckoning
	cascades bool
	reckoned []*schema.Field
	roles    []role
}

// role is a class's part in one space.
type role struct {
	space                 int
	publishes, subscribes bool
	fields                []*schema.Field
}

func compileClasses(config *Config) ([]class, error) {
	classes := make([]class, len(config.Schema.Classes))
	for _, name := range slices.Sorted(maps.Keys(config.Rules)) {
		if err := checkClass(config.Schema, name); err != nil {
			return nil, fmt.Errorf("the rules: %w", err)
		}
	}
	for i, t := range config.Schema.Classes {
		c := &classes[i]
		*c = class{Table: t, defaults: t.New(), cascades: config.Fanout > 0}
		if rule, ok := config.Rules[t.Name]; ok {
			c.Rule = rule
		} else if t.Base != nil {
			c.Rule = classes[t.Base.Index].Rule
		}
		for j := range t.Datasets {
			c.secrecy = max(c.secrecy, sightFor(t.Datasets[j].Audience))
		}
		for j := range t.Fields {
			if f := &t.Fields[j]; f.Tolerance > 0 && !f.Local {
				c.reckoned = append(c.reckoned, f)
			}
		}
		c.plain = len(t.Datasets) <= 1 && c.reckoned == nil
	}
	for i := range config.Spaces {
		if err := giveRoles(classes, config, i); err != nil {
			return nil, fmt.Errorf("space %q: %w", config.Spaces[i].Name, err)
		}
	}
	return classes, nil
}

func checkClass(s *schema.Schema, name string) error {
	if s.Class(name) != nil {
		return nil
	}
	var known []string
	for _, t := range s.Classes {
		known = append(known, t.Name)
	}
	return fmt.Errorf("there is no class %q%s", name, suggest.Hint(name, known))
}

func giveRoles(classes []class, config *Config, index int) error {
	space := &config.Spaces[index]
	if len(space.Fields) > len(Point{}) {
		return fmt.Errorf("it has %d fields, and the limit is %d", len(space.Fields), len(Point{}))
	}
	if g, ok := space.Cells.(Grid); ok && !(g.Size > 0 && g.Reach >= 0 && g.Reach <= maxReach*g.Size) {
		return fmt.Errorf("its grid needs a Size above zero, and a Reach of at most %d cells", maxReach)
	}
	for _, name := range slices.Concat(space.Publishers, space.Subscribers) {
		if err := checkClass(config.Schema, name); err != nil {
			return err
		}
	}
	for i := range classes {
		c := &classes[i]
		r := role{space: index, publishes: c.isAny(space.Publishers), subscribes: c.isAny(space.Subscribers)}
		if !r.publishes && !r.subscribes {
			continue
		}
		for _, name := range space.Fields {
			f := c.Field(name)
			if f == nil || f.List || f.Local {
				return fmt.Errorf("class %s needs a field %q that is neither a list nor local", c.Name, name)
			}
			r.fields = append(r.fields, f)
		}
		c.roles = append(c.roles, r)
	}
	return nil
}

func (c *class) isAny(names []string) bool {
	for t := c.Table; t != nil; t = t.Base {
		if slices.Contains(names, t.Name) {
			return true
		}
	}
	return false
}

// hide returns to their defaults the fields that are beyond a sight.
func (c *class) hide(record []byte, granted sight) {
	if granted >= c.secrecy {
		return
	}
	for i := range c.Fields {
		if f := &c.Fields[i]; c.hides(f, granted) {
			copy(record[f.Offset:f.Offset+f.Size], c.defaults[f.Offset:])
		}
	}
}

func (c *class) hides(f *schema.Field, granted sight) bool {
	return sightFor(c.Datasets[f.Dataset].Audience) > granted
}

// compare returns the highest priority among the changes from one record to
// another that must be sent, or zero, and whether continuity broke.
func (c *class) compare(from, to []byte) (priority int, broke bool) {
	if c.plain {
		return 1, false
	}
	for i := range c.Fields {
		f := &c.Fields[i]
		if end := f.Offset + f.Size; !f.Local && f.Tolerance == 0 && !bytes.Equal(from[f.Offset:end], to[f.Offset:end]) {
			priority, broke = max(priority, c.Datasets[f.Dataset].Priority), broke || f.Break
		}
	}
	return priority, broke
}
