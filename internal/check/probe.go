package check

import (
	"errors"
	"fmt"
	"strings"
	"testing/fstest"

	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/script"
)

// An answer is what the runtime made of a probe.
type answer struct {
	mistake string // empty if it ran
	result  string
	sensors []activity.Sensor
}

// probe runs a line of Lua as the top of a script of the game's, and returns
// what the line returns, as text.
func (c *checker) probe(format string, args ...any) answer {
	line := fmt.Sprintf(format, args...)
	if a, ok := c.answers[line]; ok {
		return a
	}
	const file = "probe.lua"
	edition := *c.edition
	// The reason for failing is the one text that the top of a script can hand back.
	edition.Scripts = script.NewLibrary(fstest.MapFS{file: {Data: []byte("fail(tostring((function() " + line + " end)() or nil))")}})
	sensors, err := activity.Declare(&edition, file, c.home)
	a := answer{sensors: sensors}
	if fault, ok := errors.AsType[*script.Error](err); ok {
		a.mistake = fault.Message
	} else if err != nil {
		a.result = err.Error()
	}
	c.answers[line] = a
	return a
}

// try is probe for a line that stands for something at a place in a script,
// which is blamed if the line does not run.
func (c *checker) try(at script.Position, format string, args ...any) (a answer, ok bool) {
	if a = c.probe(format, args...); a.mistake != "" {
		c.errorf(at, "%s", a.mistake)
	}
	return a, a.mistake == ""
}

// globalNames returns the globals that every script starts with.
func (c *checker) globalNames() []string {
	return strings.Fields(c.probe(`local all = "" for name in pairs(_G) do all = all .. " " .. name end return all`).result)
}

// quote returns text as a Lua string, whatever its bytes.
func quote(text string) string {
	var b strings.Builder
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&b, `\%03d`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return `"` + b.String() + `"`
}
