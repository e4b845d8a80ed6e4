package userfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/text/unicode/norm"
)

// ParseJSON reads the result of Text as a tree. A null in a table is left out.
// A list under one of the bulk keys is not made into a node for each item: it
// becomes one Untyped node, holding what stood between its brackets.
func ParseJSON(file string, text []byte, bulk ...string) (*Node, error) {
	return ParseJSONWithin(file, text, MaxNodes, bulk...)
}

// ParseJSONWithin is ParseJSON with another limit in place of MaxNodes.
func ParseJSONWithin(file string, text []byte, maxNodes int, bulk ...string) (*Node, error) {
	p := jsonParser{decoder: json.NewDecoder(bytes.NewReader(text)), lines: lineCounter{text: text}, bulk: bulk, maxNodes: maxNodes}
	p.decoder.UseNumber()
	// Only a check of the whole text gives a true offset for a syntax error.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return nil, &Mistake{file, p.lines.lineAt(int(syntax.Offset) - 1), "this is not valid JSON: " + syntax.Error()}
	}
	root := &Node{File: file}
	if err := p.value(root, 0); err != nil {
		return nil, &Mistake{file, p.line(), err.Error()}
	}
	return root, nil
}

type jsonParser struct {
	decoder *json.Decoder
	lines   lineCounter
	bulk    []string

	nodes, maxNodes int
}

func (p *jsonParser) line() int { return p.lines.lineAt(int(p.decoder.InputOffset())) }

// next returns the first byte of the value after a key.
func (p *jsonParser) next() byte {
	return bytes.TrimLeft(p.lines.text[p.decoder.InputOffset():], ": \t\n\r")[0]
}

func (p *jsonParser) value(n *Node, depth int) error {
	if p.nodes++; p.nodes > p.maxNodes || depth > MaxDepth {
		return fmt.Errorf("the file is past the limit of %d values, nested %d deep", p.maxNodes, MaxDepth)
	}
	token, err := p.decoder.Token()
	if err != nil {
		return err
	}
	n.Line = p.line()
	switch token := token.(type) {
	case string:
		n.Kind, n.Text = String, token
	case json.Number:
		n.Kind, n.Text = Number, string(token)
	case bool:
		n.Kind, n.Text = Bool, strconv.FormatBool(token)
	case nil:
		n.Kind, n.Text = Bool, "null"
	case json.Delim:
		if token == '{' {
			return p.table(n, depth)
		}
		return p.list(n, depth)
	}
	return nil
}

func (p *jsonParser) list(n *Node, depth int) error {
	n.Kind = List
	for p.decoder.More() {
		if err := p.value(n.Add(n.Key, Untyped, 0), depth+1); err != nil {
			return err
		}
	}
	_, err := p.decoder.Token()
	return err
}

func (p *jsonParser) table(n *Node, depth int) error {
	n.Kind = Table
	seen := map[string]bool{}
	for p.decoder.More() {
		token, err := p.decoder.Token()
		if err != nil {
			return err
		}
		key := norm.NFC.String(fmt.Sprint(token))
		if seen[key] {
			return fmt.Errorf("the key %.60q is given twice", key)
		}
		seen[key] = true
		var raw json.RawMessage
		switch next := p.next(); {
		case next == 'n':
			err = p.value(new(Node), depth+1)
		case next == '[' && slices.Contains(p.bulk, key):
			item := n.Add(key, Untyped, p.line())
			if err = p.decoder.Decode(&raw); err == nil {
				item.Text = string(raw[1 : len(raw)-1])
			}
		default:
			err = p.value(n.Add(key, Untyped, 0), depth+1)
		}
		if err != nil {
			return err
		}
	}
	_, err := p.decoder.Token()
	return err
}
