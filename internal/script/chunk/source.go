// Package chunk turns the bytes of a Lua file into bytecode. It uses
// gopher-lua's parser and compiler, and steers round the constructs that the
// compiler gets wrong. It imports nothing else of Orrery.
package chunk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
)

// Limits on one file.
const (
	MaxSource      = 256 << 10 // bytes
	MaxSyntaxDepth = 500       // blocks and expressions inside one another
	MaxListItems   = 25_000    // items in one table constructor
	MaxConstants   = 8192      // different names, numbers and strings in one function
	MaxUpvalues    = 255       // outer locals that one function uses
)

// Error is a mistake in a file. Line is 0 if it concerns the whole file.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Parse returns the syntax tree of a file as an editor may have saved it: in
// UTF-8 or UTF-16, with a byte order mark, any line ending, or a "#!" line.
func Parse(source []byte) ([]ast.Stmt, *Error) {
	if len(source) > MaxSource {
		return nil, &Error{0, fmt.Sprintf("the file is larger than %d KB: split it and use require", MaxSource>>10)}
	}
	if bytes.HasPrefix(source, []byte("\x1bLua")) || bytes.HasPrefix(source, []byte("\x1bLJ")) {
		return nil, &Error{0, "the file is precompiled Lua: only source is accepted"}
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(decode(source))
	if strings.HasPrefix(text, "#") {
		text = "--" + text
	}
	tree, err := parse.Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, explain(err, strings.Split(strings.TrimRight(text, "\n"), "\n"))
	}
	return tree, nil
}

// decode returns source as UTF-8. UTF-16 without a mark is recognised by the
// zero byte of its first character, which in Lua is always ASCII.
func decode(source []byte) string {
	var order binary.ByteOrder
	switch {
	case len(source) < 2:
		return string(source)
	case source[0] == 0xff && source[1] == 0xfe, source[1] == 0:
		order = binary.LittleEndian
	case source[0] == 0xfe && source[1] == 0xff, source[0] == 0:
		order = binary.BigEndian
	default:
		return strings.TrimPrefix(string(source), "\ufeff")
	}
	units := make([]uint16, len(source)/2)
	for i := range units {
		units[i] = order.Uint16(source[2*i:])
	}
	return strings.TrimPrefix(string(utf16.Decode(units)), "\ufeff")
}

// habits are what people bring from other languages and from word processors.
var habits = []struct{ typed, advice string }{
	{"!=", `write ~= for "not equal"`},
	{"&&", `write "and"`},
	{"||", `write "or"`},
	{"+=", "write x = x + 1"},
	{"-=", "write x = x - 1"},
	{"//", "a comment starts with --, and whole division is math.floor(a / b)"},
	{"“", "use straight quotes"},
	{"‘", "use straight quotes"},
	{"\u00a0", "the line has a no-break space"},
}

func explain(err error, lines []string) *Error {
	var syntax *parse.Error
	if !errors.As(err, &syntax) {
		return &Error{0, err.Error()}
	}
	message := strings.ToLower(strings.Replace(syntax.Message, "parse error", "syntax error", 1))
	line := syntax.Pos.Line
	switch {
	case line == parse.EOF && message == "syntax error":
		return &Error{len(lines), `syntax error at the end of the file: is an "end" or a closing bracket missing?`}
	case line == parse.EOF:
		return &Error{len(lines), message + " at the end of the file"}
	case syntax.Pos.Column == 0 && message == "unterminated string":
		line-- // the scanner has already passed the line break
	}
	line = min(max(line, 1), len(lines))
	message += fmt.Sprintf(" near '%.40s'", strings.ToValidUTF8(syntax.Token, "?"))
	for _, h := range habits {
		if strings.Contains(lines[line-1], h.typed) {
			return &Error{line, message + " (" + h.advice + ")"}
		}
	}
	return &Error{line, message}
}
