package userfile

// Limits on the tree of one file.
const (
	MaxNodes = 1 << 20
	MaxDepth = 100
)

// A Kind is the type of a value.
type Kind uint8

// The kinds of value.
const (
	Untyped Kind = iota // text that may be read as any scalar, such as an XML attribute
	String
	Number
	Bool
	List
	Table
)

// A Node is a value in a file, whatever the file's syntax. A nil Node stands
// for a value that was left out, and its methods may be called.
type Node struct {
	File  string
	Line  int
	Kind  Kind
	Key   string  // its key in a table; an item of a list has the list's
	Text  string  // a scalar's value
	Items []*Node // of a list or table, in the file's order
}

// Get returns the value of the first of the keys that a table has, or nil.
func (n *Node) Get(keys ...string) *Node {
	if !n.Is(Table) {
		return nil
	}
	for _, key := range keys {
		for _, item := range n.Items {
			if item.Key == key {
				return item
			}
		}
	}
	return nil
}

// Is reports whether the value is present and of that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Add appends a new item and returns it.
func (n *Node) Add(key string, kind Kind, line int) *Node {
	item := &Node{File: n.File, Line: line, Kind: kind, Key: key}
	n.Items = append(n.Items, item)
	return item
}
