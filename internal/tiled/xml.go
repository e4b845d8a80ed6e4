package tiled

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/orrery/orrery/internal/userfile"
)

var layerTypes = map[string]string{"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}

// An xmlParser builds the tree that the same file would have as JSON. Elements
// that mean nothing to a game are skipped, as the format asks.
type xmlParser struct {
	decoder *xml.Decoder
	line    int // where the latest token began

	nodes, maxNodes int
}

func parseXML(file string, text []byte, maxNodes int) (*node, error) {
	// The decoder gathers all of an element's attributes before they can be counted.
	for tag := range bytes.SplitSeq(text, []byte("<")) {
		if bytes.Count(tag, []byte("=")) > maxNodes {
			return nil, &userfile.Mistake{File: file, Message: fmt.Sprintf("the file is past the limit of %d values", maxNodes)}
		}
	}
	p := xmlParser{decoder: xml.NewDecoder(bytes.NewReader(text)), maxNodes: maxNodes}
	// The text is UTF-8 by now, whatever it declares.
	p.decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	root := &node{File: file, Kind: userfile.Table}
	_, err := p.content(func(start xml.StartElement) error {
		if root.Line != 0 {
			return fmt.Errorf("<%s> follows the end of the document", start.Name.Local)
		}
		root.Line = p.line
		p.set(root, "type", start.Name.Local)
		return p.element(root, start, 0)
	})
	if errors.Is(err, io.EOF) && root.Line != 0 {
		return root, nil
	}
	line, _ := p.decoder.InputPos()
	if errors.Is(err, io.EOF) {
		err = errors.New("the XML holds no element")
	}
	return nil, &userfile.Mistake{File: file, Line: line, Message: fmt.Sprint(err)}
}

// content passes each child of the open element to child, and returns its text.
func (p *xmlParser) content(child func(xml.StartElement) error) (string, error) {
	var text strings.Builder
	for {
		p.line, _ = p.decoder.InputPos()
		token, err := p.decoder.Token()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return "", errors.New("this is not valid XML: " + strings.Replace(syntax.Msg, "unexpected EOF", "the file is cut short", 1))
		}
		switch token := token.(type) {
		case xml.StartElement:
			err = child(token)
		case xml.CharData:
			text.Write(token)
		case xml.EndElement:
			return text.String(), nil
		}
		if err != nil {
			return "", err
		}
	}
}

func (p *xmlParser) add(n *node, key string, kind userfile.Kind) *node {
	p.nodes++
	return n.Add(key, kind, p.line)
}

func (p *xmlParser) set(n *node, key, value string) { p.add(n, key, userfile.Untyped).Text = value }

// element reads the open element into n.
func (p *xmlParser) element(n *node, start xml.StartElement, depth int) error {
	for _, a := range start.Attr {
		p.set(n, a.Name.Local, a.Value)
	}
	if p.nodes > p.maxNodes || depth > userfile.MaxDepth {
		return fmt.Errorf("the file is past the limit of %d values, nested %d deep", p.maxNodes, userfile.MaxDepth)
	}
	lists := map[string]*node{}
	item := func(key string) *node {
		if lists[key] == nil {
			lists[key] = p.add(n, key, userfile.List)
		}
		return p.add(lists[key], key, userfile.Table)
	}
	_, err := p.content(func(child xml.StartElement) error {
		if start.Name.Local == "layer" && child.Name.Local == "data" {
			p.set(n, "encoding", attribute(child, "encoding"))
			p.set(n, "compression", attribute(child, "compression"))
			return p.data(n, item)
		}
		return p.element(p.target(n, start.Name.Local, child, item), child, depth+1)
	})
	if err != nil && start.Name.Local == "layer" {
		return fmt.Errorf("layer %s: %w", quote(attribute(start, "name")), err)
	}
	return err
}

// target returns the node that a child of n is to be read into.
func (p *xmlParser) target(n *node, parent string, child xml.StartElement, item func(key string) *node) *node {
	switch name := child.Name.Local; {
	case layerTypes[name] != "":
		layer := item("layers")
		p.set(layer, "type", layerTypes[name])
		return layer
	case parent == "template" || name == "tileoffset":
		return p.add(n, name, userfile.Table)
	case name == "tileset" || name == "tile" || name == "object":
		return item(name + "s")
	case name == "image":
		p.set(n, "image", attribute(child, "source"))
		p.set(n, "imagewidth", cmp.Or(attribute(child, "width"), "0"))
		p.set(n, "imageheight", cmp.Or(attribute(child, "height"), "0"))
	case name == "ellipse" || name == "point":
		p.set(n, name, "true")
	case name == "polygon" || name == "polyline":
		points := p.add(n, name, userfile.List)
		for pair := range strings.FieldsSeq(attribute(child, "points")) {
			if p.nodes > p.maxNodes {
				break
			}
			x, y, _ := strings.Cut(pair, ",")
			point := p.add(points, name, userfile.Table)
			p.set(point, "x", x)
			p.set(point, "y", y)
		}
	}
	return new(node)
}

// data reads the open <data> or <chunk> into n. A list of <tile> becomes CSV.
func (p *xmlParser) data(n *node, item func(key string) *node) error {
	var csv strings.Builder
	data := p.add(n, "data", userfile.Untyped)
	text, err := p.content(func(child xml.StartElement) error {
		switch {
		case child.Name.Local == "tile":
			csv.WriteString(cmp.Or(attribute(child, "gid"), "0") + ",")
		case child.Name.Local == "chunk" && item != nil:
			chunk := item("chunks")
			for _, a := range child.Attr {
				p.set(chunk, a.Name.Local, a.Value)
			}
			if p.nodes > p.maxNodes {
				return fmt.Errorf("the file is past the limit of %d values", p.maxNodes)
			}
			return p.data(chunk, nil)
		}
		return p.skip(0)
	})
	data.Text = cmp.Or(csv.String(), text)
	return err
}

// skip passes over the open element.
func (p *xmlParser) skip(depth int) error {
	if depth > userfile.MaxDepth {
		return fmt.Errorf("the file is past the limit of values nested %d deep", userfile.MaxDepth)
	}
	_, err := p.content(func(xml.StartElement) error { return p.skip(depth + 1) })
	return err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
