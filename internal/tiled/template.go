package tiled

// template returns the object that is kept in the file that source names, for
// others to start from, or an empty one. It reads each file once.
func (r *reader) template(source *node) draft {
	name, ok := r.Path(source)
	d, seen := r.templates[name]
	if seen || !ok {
		return d
	}
	if root, err := r.parse(name, "template"); err != nil {
		r.Include(source, err)
	} else {
		d = r.readTemplate(root)
	}
	r.templates[name] = d
	r.size.Points += len(d.corners)
	return d
}

func (r *reader) readTemplate(root *node) draft {
	object := r.need(root, "the template", "object")
	if nested := object.Get("template"); nested != nil {
		r.Errorf(nested, "a template cannot be made from another template, or from itself")
		return draft{}
	}
	d := r.readDraft(object, draft{})
	if d.gid != 0 {
		d.gid = r.renumber(d.gid, r.need(root, "the template of a tile", "tileset"))
	}
	return d
}

// renumber returns the map's id for a template's tile. The template numbers
// its tileset in its own way, and the map need not list it.
func (r *reader) renumber(gid uint32, reference *node) uint32 {
	if reference == nil {
		return 0
	}
	name, ok := r.Path(r.need(reference, "the template's tileset", "source"))
	set, seen := r.listed[name]
	if ok && !seen {
		set = r.addTileset(reference, r.freeGID())
	}
	if set == nil {
		return 0
	}
	first := uint32(r.Int(reference.Get("firstgid"), 1, 1, int(IDMask)))
	return gid&^IDMask | (gid-first+set.FirstGID)&IDMask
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
