package userfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// MaxMistakes is how many mistakes, and how many warnings, a Report keeps.
const MaxMistakes = 100

// A Mistake is something wrong in a file, and what to do about it.
type Mistake struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"` // zero when it is about the whole file
	Message string `json:"message"`
}

func (m *Mistake) Error() string {
	if m.Line == 0 {
		return m.File + ": " + m.Message
	}
	return fmt.Sprintf("%s:%d: %s", m.File, m.Line, m.Message)
}

// A Report reads typed values from nodes, and collects what is wrong with
// them. A value that is absent or wrong reads as the default, so that reading
// goes on and one run finds every mistake.
type Report struct {
	Warnings []*Mistake
	mistakes []*Mistake
	count    int
}

// Errorf records a mistake at a node.
func (r *Report) Errorf(at *Node, format string, args ...any) {
	r.Include(at, fmt.Errorf(format, args...))
}

// Warnf records something at a node that deserves a look but stops nothing.
func (r *Report) Warnf(at *Node, format string, args ...any) {
	if len(r.Warnings) < MaxMistakes {
		r.Warnings = append(r.Warnings, &Mistake{at.File, at.Line, fmt.Sprintf(format, args...)})
	}
}

// Include records the mistakes in err. One with no place of its own is put at the node.
func (r *Report) Include(at *Node, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			r.Include(at, err)
		}
		return
	}
	mistake, ok := errors.AsType[*Mistake](err)
	if !ok {
		mistake = &Mistake{at.File, at.Line, err.Error()}
	}
	r.count++
	if len(r.mistakes) < MaxMistakes && !slices.ContainsFunc(r.mistakes, func(m *Mistake) bool { return *m == *mistake }) {
		r.mistakes = append(r.mistakes, mistake)
	}
}

// Count returns how many times a mistake was recorded.
func (r *Report) Count() int { return r.count }

// Full reports whether further mistakes would be dropped, so that work can stop.
func (r *Report) Full() bool { return len(r.mistakes) == MaxMistakes }

// Err joins the mistakes in order of file and line. It is nil if there are none.
func (r *Report) Err() error {
	slices.SortStableFunc(r.mistakes, func(a, b *Mistake) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	errs := make([]error, len(r.mistakes))
	for i, mistake := range r.mistakes {
		errs[i] = mistake
	}
	return errors.Join(errs...)
}

// Wrong records that a value is not what it must be.
func (r *Report) Wrong(n *Node, want string) {
	var got string
	switch n.Kind {
	case List:
		got = "a list"
	case Table:
		got = "a table of keys and values"
	case String:
		got = fmt.Sprintf("the text %.40q", n.Text)
	case Untyped:
		got = fmt.Sprintf("%.40q", n.Text)
	default:
		got = fmt.Sprintf("%.40s", n.Text)
	}
	subject := "the file"
	if n.Key != "" {
		subject = fmt.Sprintf("%.60q", n.Key)
	}
	r.Errorf(n, "%s must be %s, not %s", subject, want, got)
}

// Text reads a string, in Unicode normal form C.
func (r *Report) Text(n *Node, otherwise string) string {
	if n.Is(String) || n.Is(Untyped) {
		return norm.NFC.String(n.Text)
	}
	if n != nil {
		r.Wrong(n, "text in quotes")
	}
	return otherwise
}

// Number reads a finite number.
func (r *Report) Number(n *Node, otherwise float64) float64 {
	if value, ok := number(n); ok {
		return value
	}
	if n != nil {
		r.Wrong(n, "a number")
	}
	return otherwise
}

// Int reads a whole number within bounds.
func (r *Report) Int(n *Node, otherwise, lowest, highest int) int {
	if v, ok := number(n); ok && v == math.Trunc(v) && v >= float64(lowest) && v <= float64(highest) {
		return int(v)
	}
	if n != nil {
		r.Wrong(n, fmt.Sprintf("a whole number from %d to %d", lowest, highest))
	}
	return otherwise
}

func number(n *Node) (float64, bool) {
	if !n.Is(Number) && !n.Is(Untyped) {
		return 0, false
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(n.Text), 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// Bool reads true or false, or 1 or 0.
func (r *Report) Bool(n *Node, otherwise bool) bool {
	if n == nil {
		return otherwise
	}
	value, err := strconv.ParseBool(strings.TrimSpace(n.Text))
	if err != nil || n.Kind == String {
		r.Wrong(n, "true or false")
		return otherwise
	}
	return value
}

// Tables reads a list of tables.
func (r *Report) Tables(n *Node) []*Node {
	if n == nil {
		return nil
	}
	if n.Kind != List || slices.ContainsFunc(n.Items, func(item *Node) bool { return item.Kind != Table }) {
		r.Wrong(n, "a list of { … }")
		return nil
	}
	return n.Items
}

// Fields reads a table's values.
func (r *Report) Fields(n *Node) []*Node {
	if n.Is(Table) {
		return n.Items
	}
	if n != nil {
		r.Wrong(n, "a table of keys and values")
	}
	return nil
}

// Path reads the path of another file, relative to the one that holds the node.
func (r *Report) Path(n *Node) (name string, ok bool) {
	before := r.count
	written := r.Text(n, "")
	if n == nil || r.count > before {
		return "", false
	}
	name, err := Resolve(n.File, written)
	if err != nil {
		r.Include(n, err)
	}
	return name, err == nil
}
