package schema

import (
	"slices"

	"github.com/orrery/orrery/internal/suggest"
)

// A fileSyntax is one parsed file, whose names are not yet resolved.
type fileSyntax struct {
	version      value
	declarations []*declaration
	compact      string
}

type declaration struct {
	keyword, name token
	values        []token        // of an enum
	fields        []*fieldSyntax // of a component, class or input

	base     token // these are for classes
	datasets []datasetSyntax
	calls    []callSyntax

	atPlace     bool // the rest is for sensors
	on          token
	auth, sense blockSyntax
	commands    []commandSyntax
}

type blockSyntax struct {
	keyword token
	fields  []*fieldSyntax
}

type commandSyntax struct {
	doc         string
	name        token
	params      []*fieldSyntax
	assignments []assignmentSyntax
}

type assignmentSyntax struct {
	to   token
	from value
}

// In a fieldSyntax, what was not written is the zero token.
type fieldSyntax struct {
	doc                   string
	name, typ, target     token
	option, smooth, local token
	breaks                token
	within, rate          value
	length                value // of a list
	min, max, step, size  value // the type's arguments
	initial               value
}

// A value is a name, a string, a number, or one number over another.
type value struct {
	token
	over *token // or nil
}

func (t token) given() bool { return t.kind != endToken }

// A parser reads tokens by recursive descent. No word is reserved: position alone makes a keyword.
type parser struct {
	scanner scanner
	next    token
	closed  position // of the token after the latest closing brace
	written int      // how many fields there have been

	compact []byte // the tokens so far
	spaced  bool   // the last of them would run into a name or number
}

func parse(file string, src []byte) *fileSyntax {
	p := &parser{scanner: newScanner(file, src)}
	p.advance()
	f := &fileSyntax{}
	p.items("", func() {
		if p.next.text != "version" {
			f.declarations = append(f.declarations, p.declaration())
			return
		}
		if f.version.given() {
			p.next.fail("the version is already given on line %d", f.version.line)
		}
		before := len(p.compact)
		p.advance()
		f.version = p.number(`a number after "version"`)
		p.compact, p.spaced = p.compact[:before], false
	})
	p.keep(token{kind: markToken, text: "\n"})
	f.compact = string(p.compact)
	return f
}

// keep adds t to the compact form.
func (p *parser) keep(t token) {
	if t.text == "\n" && (len(p.compact) == 0 || p.compact[len(p.compact)-1] == '\n') {
		return
	}
	word := t.kind == nameToken || t.kind == numberToken
	if word && p.spaced {
		p.compact = append(p.compact, ' ')
	}
	p.compact, p.spaced = append(p.compact, t.text...), word
}

func (p *parser) advance() token {
	t := p.next
	p.keep(t)
	p.next = p.scanner.scan()
	return t
}

func (p *parser) accept(text string) bool {
	found := p.next.text == text
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(text, context string) {
	if !p.accept(text) {
		p.next.fail("expected %q %s, found %s", text, context, p.next)
	}
}

func (p *parser) token(kind tokenKind, what string) token {
	if p.next.kind != kind {
		p.next.fail("expected %s, found %s", what, p.next)
	}
	return p.advance()
}

func (p *parser) keyword(what string, choices ...string) token {
	if !slices.Contains(choices, p.next.text) {
		p.next.fail("expected %s, found %s%s", what, p.next, suggest.Hint(p.next.text, choices))
	}
	return p.advance()
}

func (p *parser) atSeparator() bool {
	return p.next.text == "\n" || p.next.text == ";" || p.next.text == ","
}

// items parses separated items up to the closing mark, which is empty for the end of the file.
func (p *parser) items(closing string, item func()) {
	opened := p.next.line
	for {
		for p.atSeparator() {
			p.advance()
		}
		if p.accept(closing) {
			return
		}
		if !p.next.given() {
			p.next.fail("the file ends without the %q for line %d", closing, opened)
		}
		item()
		// An item that ends with a brace needs no separator.
		if p.closed == p.next.position || !p.next.given() {
			continue
		}
		if !p.atSeparator() && p.next.text != closing {
			p.next.fail(`expected a new line, ";", "," or %q, found %s`, closing, p.next)
		}
	}
}

func (p *parser) block(after token, item func()) {
	for p.next.text == "\n" {
		p.advance()
	}
	p.expect("{", "after "+after.String())
	p.items("}", item)
	p.closed = p.next.position
}

func (p *parser) fields(after token) (fields []*fieldSyntax) {
	p.block(after, func() { fields = append(fields, p.field()) })
	return fields
}

func (p *parser) declaration() *declaration {
	d := &declaration{}
	d.keyword = p.keyword("enum, component, class, input or sensor", "enum", "component", "class", "input", "sensor", "version")
	d.name = p.token(nameToken, "a name for the "+d.keyword.text)
	switch d.keyword.text {
	case "enum":
		p.block(d.name, func() { d.values = append(d.values, p.token(nameToken, "a name for a value")) })
	case "class":
		p.class(d)
	case "sensor":
		p.sensor(d)
	default:
		d.fields = p.fields(d.name)
	}
	return d
}

func (p *parser) sensor(d *declaration) {
	last := d.name
	if p.accept("at") {
		last, d.atPlace = p.keyword(`"place" after "at"`, "place"), true
	} else if p.accept("on") {
		d.on = p.token(nameToken, `a sensor kind after "on"`)
		last = d.on
	}
	p.block(last, func() {
		keyword := p.keyword("auth, sense or command", "auth", "sense", "command")
		block := &d.auth
		switch keyword.text {
		case "command":
			d.commands = append(d.commands, p.command(keyword.doc))
			return
		case "sense":
			block = &d.sense
		}
		if block.keyword.given() {
			keyword.fail("%s already has its %s block, on line %d", d.name.text, keyword.text, block.keyword.line)
		}
		*block = blockSyntax{keyword, p.fields(keyword)}
	})
}

func (p *parser) command(doc string) commandSyntax {
	c := commandSyntax{doc: doc, name: p.token(nameToken, "a name for the command")}
	p.expect("(", "after the command's name")
	p.items(")", func() { c.params = append(c.params, p.field()) })
	p.block(token{kind: markToken, text: ")"}, func() {
		to := p.token(nameToken, "a field to assign")
		p.expect("=", "after "+to.String())
		c.assignments = append(c.assignments, assignmentSyntax{to, p.value()})
	})
	return c
}

func (p *parser) field() *fieldSyntax { return p.fieldFrom(p.token(nameToken, "a name for a field")) }

// fieldFrom parses a field whose first word has been read.
func (p *parser) fieldFrom(first token) *fieldSyntax {
	p.written++
	checkMemory(first, p.written*fieldCost)
	f := &fieldSyntax{doc: first.doc, name: first}
	if f.name.text == "option" && p.next.kind == nameToken {
		f.option, f.name = f.name, p.advance()
	}
	p.expect(":", "and a type after "+f.name.String())
	if p.accept("[") {
		f.length = p.number("the list's greatest length, as in [16]player")
		p.expect("]", "after the list's length")
	}
	f.typ = p.token(nameToken, "a type")
	p.arguments(f)
	if p.accept("=") {
		f.initial = p.value()
	}
	for p.next.kind == nameToken {
		switch mark := p.keyword("smooth, local, within, break, rate or a new line", "smooth", "local", "within", "break", "rate"); mark.text {
		case "smooth":
			f.smooth = mark
		case "local":
			f.local = mark
		case "break":
			f.breaks = mark
		case "rate":
			f.rate = p.number(`the most change in a second after "rate"`)
		default:
			f.within = p.number(`a tolerance after "within"`)
		}
	}
	return f
}

// typeExamples has the types that take arguments.
var typeExamples = map[string]string{
	"int": "int(0..100)", "fixed": "fixed(-10..10, 1/256)", "angle": "angle(8)", "text": "text(32)",
}

func (p *parser) arguments(f *fieldSyntax) {
	if f.typ.text == "ref" && p.accept("(") {
		f.target = p.token(nameToken, "a class, as in ref(Avatar)")
		p.expect(")", "after the class")
		return
	}
	example, needed := typeExamples[f.typ.text]
	if !needed {
		if p.next.text == "(" {
			f.typ.fail("%s is not a type that takes arguments%s", f.typ, typeHint(f.typ.text, []string{"int", "fixed", "angle", "text", "ref"}))
		}
		return
	}
	context := "(as in " + example + ")"
	p.expect("(", context)
	if f.typ.text == "int" || f.typ.text == "fixed" {
		f.min = p.number("the least value " + context)
		p.expect("..", context)
		f.max = p.number("the greatest value " + context)
	} else {
		f.size = p.number("a size " + context)
	}
	if f.typ.text == "fixed" {
		p.expect(",", "and a step "+context)
		f.step = p.number("a step " + context)
	}
	p.expect(")", context)
}

func (p *parser) value() value {
	if p.next.kind == nameToken || p.next.kind == stringToken {
		return value{token: p.advance()}
	}
	return p.number("a value")
}

func (p *parser) number(what string) value {
	v := value{token: p.token(numberToken, what)}
	if p.accept("/") {
		v.over = new(p.token(numberToken, `a number after "/"`))
	}
	return v
}
