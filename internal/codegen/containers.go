package codegen

import (
	"strconv"
	"strings"

	"github.com/orrery/orrery/schema"
)

// containerName names a list or text type by its shape, so that fields of one shape can be assigned and compared.
func (g *goFile) containerName(f *schema.Field) string {
	if !f.List {
		return "Text" + strconv.Itoa(f.Cap)
	}
	item := g.valueType(f)
	return exported(item[strings.LastIndex(item, ".")+1:]) + "List" + strconv.Itoa(f.Cap)
}

func (g *goFile) container(f *schema.Field) {
	const lengthSize = 2
	template, owner, need := listTemplate, "the list type of "+f.Name, "slices"
	if !f.List {
		template, owner, need = textTemplate, "the text type of "+f.Name, "unicode/utf8"
	}
	g.imports[need] = true
	header := max(lengthSize, f.Width)
	g.body.WriteString(strings.NewReplacer(
		"$Type", g.claim(g.containerName(f), owner),
		"$Item", g.valueType(f),
		"$Cap", strconv.Itoa(f.Cap),
		"$Gap\n", padding(header-lengthSize),
		"$Tail\n", padding(f.Size-header-f.Cap*f.Width),
	).Replace(template))
}

const listTemplate = `// $Type is a list of up to $Cap items. Unused items are kept zero, so equal lists have equal bytes.
type $Type struct {
n uint16
$Gap
items [$Cap]$Item
$Tail
}

// Len returns the number of items.
func (l *$Type) Len() int { return int(l.n) }

// Slice returns the items, in the list's own memory.
func (l *$Type) Slice() []$Item { return l.items[:l.n:l.n] }

// Contains reports whether v is in the list.
func (l *$Type) Contains(v $Item) bool { return slices.Contains(l.Slice(), v) }

// Append adds v at the end, or returns false if the list is full.
func (l *$Type) Append(v $Item) bool {
if int(l.n) == len(l.items) {
return false
}
l.items[l.n] = v
l.n++
return true
}

// Remove takes out the first v, keeping the order, or returns false if there is none.
func (l *$Type) Remove(v $Item) bool {
i := slices.Index(l.Slice(), v)
if i < 0 {
return false
}
l.n = uint16(len(slices.Delete(l.Slice(), i, i+1)))
return true
}

// Clear empties the list.
func (l *$Type) Clear() { *l = $Type{} }

`

const textTemplate = `// $Type is up to $Cap bytes of UTF-8. Unused bytes are kept zero, so equal texts have equal bytes.
type $Type struct {
n uint16
bytes [$Cap]byte
$Tail
}

// String returns the text.
func (t $Type) String() string { return string(t.bytes[:t.n]) }

// Set replaces the text, or returns false if s is too long or is not UTF-8.
func (t *$Type) Set(s string) bool {
if len(s) > len(t.bytes) || !utf8.ValidString(s) {
return false
}
*t = $Type{n: uint16(len(s))}
copy(t.bytes[:], s)
return true
}

`
