package schema

type datasetSyntax struct {
	doc                      string
	name, reliable, audience token
	priority                 value
	first, end               int // its range of the declaration's fields
}

type callSyntax struct {
	doc      string
	name, to token
	params   []*fieldSyntax
}

func (p *parser) class(d *declaration) {
	last := d.name
	if p.next.kind == nameToken {
		p.keyword(`"extends" or "{"`, "extends")
		d.base = p.token(nameToken, `a class after "extends"`)
		last = d.base
	}
	p.block(last, func() {
		switch first := p.token(nameToken, "a name for a field"); {
		case first.text == "dataset" && p.next.text != ":":
			d.datasets = append(d.datasets, p.dataset(d, first.doc))
		case first.text == "call" && p.next.text != ":":
			d.calls = append(d.calls, p.call(first.doc))
		default:
			d.fields = append(d.fields, p.fieldFrom(first))
		}
	})
}

func (p *parser) dataset(d *declaration, doc string) datasetSyntax {
	set := datasetSyntax{doc: doc, name: p.token(nameToken, "a name for the dataset"), first: len(d.fields)}
	for p.next.kind == nameToken {
		switch mark := p.keyword(`reliable, priority, owner, team or "{"`, "reliable", "priority", "owner", "team"); {
		case mark.text == "reliable":
			set.reliable = mark
		case mark.text == "priority" && set.priority.given():
			mark.fail("%s already has a priority", set.name.text)
		case mark.text == "priority":
			set.priority = p.number(`a number after "priority"`)
		case set.audience.given():
			mark.fail("%s is already for the %s only", set.name.text, set.audience.text)
		default:
			set.audience = mark
		}
	}
	// Taking the mark of `dataset owner {` for a name would send secrets to everyone.
	if name := set.name.text; (name == "owner" || name == "team") && !set.audience.given() || name == "reliable" && !set.reliable.given() {
		set.name.fail("a dataset's name comes before its marks: write dataset NAME %s", name)
	}
	d.fields = append(d.fields, p.fields(set.name)...)
	set.end = len(d.fields)
	return set
}

func (p *parser) call(doc string) callSyntax {
	c := callSyntax{doc: doc, name: p.token(nameToken, "a name for the call")}
	p.expect("(", "after the call's name")
	p.items(")", func() { c.params = append(c.params, p.field()) })
	p.keyword(`"to master" or "to duplicas"`, "to")
	c.to = p.keyword(`"master" or "duplicas"`, "master", "duplicas")
	return c
}
