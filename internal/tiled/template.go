package tiled

import "github.com/orrery/orrery/internal/userfile"

// A template is an object kept in a file of its own, for others to start from.
type template struct {
	object *node
	gid    uint32 // its tile, by the map's numbering
}

// inherited lists the fields that an object takes from its template.
var inherited = []string{"name", "class", "type", "width", "height", "rotation", "visible", "ellipse", "point", "polygon", "polyline"}

// template returns the template that source names, or an empty one. It reads
// each file once.
func (r *reader) template(source *node) *template {
	name, ok := r.Path(source)
	if !ok {
		return new(template)
	}
	if r.templates[name] == nil {
		r.templates[name] = new(template)
		if root, err := parse(r.folder, name, "template"); err != nil {
			r.Include(source, err)
		} else {
			r.readTemplate(root, r.templates[name])
		}
	}
	return r.templates[name]
}

func (r *reader) readTemplate(root *node, t *template) {
	object := r.need(root, "the template", "object")
	if nested := object.Get("template"); nested != nil {
		r.Errorf(nested, "a template cannot be made from another template, or from itself")
		return
	}
	t.object = &node{Kind: userfile.Table}
	for _, key := range inherited {
		if field := object.Get(key); field != nil {
			t.object.Items = append(t.object.Items, field)
		}
	}
	gid := r.gid(object.Get("gid"))
	if gid == 0 {
		return
	}
	// The template numbers its tileset in its own way, and the map need not list it.
	reference := r.need(root, "the template of a tile", "tileset")
	if reference == nil {
		return
	}
	set := r.externalTileset(r.need(reference, "the template's tileset", "source"))
	if set != nil && set.FirstGID == 0 {
		set = r.addTileset(reference, r.freeGID())
	}
	if set != nil {
		first := uint32(r.Int(reference.Get("firstgid"), 1, 1, int(IDMask)))
		t.gid = gid&^IDMask | (gid-first+set.FirstGID)&IDMask
	}
}

func (r *reader) freeGID() uint32 {
	if len(r.tilesets) == 0 {
		return 1
	}
	last := r.tilesets[len(r.tilesets)-1]
	return min(last.FirstGID+max(last.ids, 1), IDMask)
}

// gid reads a tile id with its flags.
func (r *reader) gid(n *node) uint32 {
	if n == nil {
		return 0
	}
	gid, ok := parseGID(n.Text)
	if !ok {
		r.Wrong(n, "a tile id")
		return 0
	}
	return gid
}
