package userfile

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/unicode/norm"
)

// Limits on a TOML file.
const (
	MaxTOML = 256 << 10 // bytes
	MaxKeys = 4096      // in one table, each of which the decoder compares with all before it
)

// ParseTOML reads the result of Text as a tree.
func ParseTOML(file string, text []byte) (*Node, error) {
	if len(text) > MaxTOML {
		return nil, &Mistake{File: file, Message: fmt.Sprintf("the file is larger than the limit of %d KiB", MaxTOML>>10)}
	}
	var parser unstable.Parser
	parser.Reset(text)
	b := tomlTree{lines: lineCounter{text: text}, known: map[tomlKey]*Node{}}
	root := &Node{File: file, Line: 1, Kind: Table}
	for table := root; parser.NextExpression(); {
		switch e := parser.Expression(); e.Kind {
		case unstable.Table:
			table = b.descend(root, e)
		case unstable.ArrayTable:
			list := b.descend(root, e)
			list.Kind = List
			table = list.Add(list.Key, Table, list.Line)
		case unstable.KeyValue:
			b.fill(b.descend(table, e), e.Value())
		}
	}
	if err := checkShape(root, 0); err != nil {
		return nil, err
	}
	// The decoder enforces all of TOML's rules but forgets lines, and the
	// parser beneath it does the opposite.
	if err := toml.Unmarshal(text, new(map[string]any)); err != nil {
		return nil, tomlMistake(file, text, err)
	}
	return root, parser.Error()
}

func checkShape(n *Node, depth int) error {
	switch {
	case depth > MaxDepth:
		return &Mistake{n.File, n.Line, fmt.Sprintf("the file is past the limit of values nested %d deep", MaxDepth)}
	case n.Kind != List && len(n.Items) > MaxKeys:
		return &Mistake{n.File, n.Items[MaxKeys].Line, fmt.Sprintf("the section has more than the limit of %d keys", MaxKeys)}
	}
	for _, item := range n.Items {
		if err := checkShape(item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func tomlMistake(file string, text []byte, err error) *Mistake {
	mistake := &Mistake{File: file, Message: strings.TrimPrefix(err.Error(), "toml: ")}
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return mistake
	}
	mistake.Line, _ = decode.Position()
	lines := strings.Split(string(text), "\n")
	at := min(max(mistake.Line, 1), len(lines)) - 1
	line := strings.TrimSpace(lines[at])
	_, value, _ := strings.Cut(line, "=")
	switch {
	case strings.Contains(mistake.Message, "already"):
	case strings.ContainsRune(lines[at], '\u00a0'):
		mistake.Message += " (the line holds a no-break space, as copied from a web page: type an ordinary one)"
	case strings.ContainsAny(line, "“”‘’"):
		mistake.Message += ` (use straight quotes: "text")`
	case strings.Contains(line, `\`):
		mistake.Message += ` (write / between folders, since \ starts an escape)`
	case strings.HasPrefix(line, "[") && !strings.Contains(line, `"`):
		mistake.Message += ` (a name with spaces or accents goes in quotes: [table."the name"])`
	case value != "" && !strings.ContainsAny(value, `"'`):
		mistake.Message += ` (text goes in quotes; true and false are in lower case)`
	}
	return mistake
}

type tomlKey struct {
	table *Node
	key   string
}

type tomlTree struct {
	lines lineCounter
	known map[tomlKey]*Node
}

// descend follows an expression's dotted key, making the tables on the way.
func (b *tomlTree) descend(n *Node, e *unstable.Node) *Node {
	for parts := e.Key(); parts.Next(); {
		if n.Is(List) && len(n.Items) > 0 {
			n = n.Items[len(n.Items)-1]
		}
		at := tomlKey{n, norm.NFC.String(string(parts.Node().Data))}
		if b.known[at] == nil {
			b.known[at] = n.Add(at.key, Table, b.lines.lineAt(int(parts.Node().Raw.Offset)))
		}
		n = b.known[at]
	}
	return n
}

func (b *tomlTree) fill(n *Node, value *unstable.Node) {
	switch text := string(value.Data); value.Kind {
	case unstable.InlineTable:
		for fields := value.Children(); fields.Next(); {
			b.fill(b.descend(n, fields.Node()), fields.Node().Value())
		}
	case unstable.Array:
		n.Kind = List
		for items := value.Children(); items.Next(); {
			b.fill(n.Add(n.Key, Table, n.Line), items.Node())
		}
	case unstable.Integer:
		whole, _ := strconv.ParseInt(text, 0, 64) // the decoder will refuse a bad one
		n.Kind, n.Text = Number, strconv.FormatInt(whole, 10)
	case unstable.Float:
		n.Kind, n.Text = Number, strings.ReplaceAll(text, "_", "")
	case unstable.Bool:
		n.Kind, n.Text = Bool, text
	default:
		n.Kind, n.Text = String, text
	}
}
