package check

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/yuin/gopher-lua/ast"

	"github.com/orrery/orrery/internal/activity"
	"github.com/orrery/orrery/internal/script"
	"github.com/orrery/orrery/internal/suggest"
)

// A program is one script and the files that it requires, which share their globals.
//
// It is walked once for each pass, since a function may use what is only
// assigned further down, or in another file.
type program struct {
	*checker
	entry   string // the script itself
	pass    pass
	trees   map[string][]ast.Stmt
	globals map[string]*variable
	locals  map[declaration]*variable

	// open is set if globals may be defined out of sight: through _G, or by a
	// file that cannot be followed.
	open bool

	walked map[string]bool // in this pass
	site
}

type pass int

const (
	counting pass = iota // the assignments to each variable
	binding              // values to the variables that are assigned once
	judging              // with all that known
)

// A site is where the walk has got to.
type site struct {
	file  string
	scope []*variable // the locals in sight, the innermost last
	owner *variable   // the outermost named function, or nil at the top of the file
}

type declaration struct {
	node  ast.PositionHolder
	index int
}

type variable struct {
	name   string
	writes int
	value  value
	users  map[*variable]bool // the owner of each site that reads it
}

func newVariable(name string) *variable { return &variable{name: name, users: map[*variable]bool{}} }

// read finds the mistakes that show in a script's text.
func (c *checker) read(file string) {
	p := &program{checker: c, entry: file, trees: map[string][]ast.Stmt{}, globals: map[string]*variable{}, locals: map[declaration]*variable{}}
	for p.pass = counting; p.pass <= judging; p.pass++ {
		p.walked = map[string]bool{}
		p.walkFile(file)
	}
	if !p.open && p.global("main").writes == 0 {
		c.errorf(script.Position{File: file}, `the script defines no main: add "function main() ... end", without "local"`)
	}
}

func (p *program) walkFile(file string) {
	if p.walked[file] {
		return
	}
	p.walked[file] = true
	if p.pass == counting {
		// Compiling also refuses a tree that is too deep to walk.
		if err := p.edition.Scripts.Compile(file); err != nil {
			p.include(file, err)
			p.open = true
			return
		}
		p.trees[file], _ = p.edition.Scripts.Parse(file) // it compiles
	}
	outer := p.site
	p.site = site{file: file}
	p.block(p.trees[file])
	p.site = outer
}

func (p *program) require(at script.Position, name string) {
	paths := script.ModulePaths(p.file, name)
	for _, file := range paths {
		if info, err := fs.Stat(p.edition.Files, file); err == nil && !info.IsDir() {
			p.walkFile(file)
			return
		}
	}
	p.open = true
	if p.pass != judging {
		return
	}
	var files []string
	if p.mayHint() {
		files = luaFiles(p.edition.Files)
	}
	for _, file := range paths {
		if hint := suggest.Hint(file, files); hint != "" {
			p.errorf(at, "require finds no file %q%s", file, hint)
			return
		}
	}
	p.errorf(at, "require finds none of %s", strings.Join(paths, ", "))
}

func (p *program) at(node ast.PositionHolder) script.Position {
	return script.Position{File: p.file, Line: node.Line()}
}

// declare brings a node's index'th local into sight.
func (p *program) declare(node ast.PositionHolder, index int, name string) *variable {
	key := declaration{node, index}
	if p.locals[key] == nil {
		p.locals[key] = newVariable(name)
	}
	p.scope = append(p.scope, p.locals[key])
	return p.locals[key]
}

func (p *program) lookUp(name string) (v *variable, global bool) {
	for _, v := range slices.Backward(p.scope) {
		if v.name == name {
			return v, false
		}
	}
	return p.global(name), true
}

func (p *program) global(name string) *variable {
	if p.globals[name] == nil {
		p.globals[name] = newVariable(name)
	}
	return p.globals[name]
}

func (p *program) assign(v *variable, to value) {
	if p.pass == counting {
		v.writes++
	} else if v.writes == 1 {
		v.value = to
	}
}

func provided(name string) bool {
	return script.Builtin(name) || slices.Contains(activity.Globals(), name)
}

// isProvided reports whether e is one of the runtime's globals, which the script leaves alone.
func (p *program) isProvided(e ast.Expr, name string) bool {
	if ident, ok := e.(*ast.IdentExpr); !ok || ident.Value != name {
		return false
	}
	v, global := p.lookUp(name)
	return global && v.writes == 0
}

// use returns a variable's value. It is tested if only its truth matters.
func (p *program) use(e *ast.IdentExpr, tested bool) value {
	v, global := p.lookUp(e.Value)
	v.users[p.owner] = true
	switch {
	case !global:
		return v.value
	case v.name == "_G" || v.name == "require":
		p.open = true
	case provided(v.name):
		if v.writes == 0 && p.pass != counting && p.probe("return type(%s)", v.name).result == "userdata" {
			return value{source: v.name, object: true}
		}
	case p.open:
	case v.writes > 0:
		return v.value
	case p.pass == judging:
		p.undefined(e, tested)
	}
	return value{}
}

// plainLua holds globals of Lua 5.1 that are no slip of the finger when they are missing.
var plainLua = strings.Fields("collectgarbage debug dofile getfenv io load loadfile loadstring module os package setfenv")

// meant returns a hint at the variable that an undefined name stands for, or "".
func (p *program) meant(e *ast.IdentExpr) string {
	if !p.mayHint() {
		return ""
	}
	names := p.globalNames()
	for _, v := range slices.Concat(p.scope, slices.Collect(maps.Values(p.globals))) {
		if v.writes > 0 {
			names = append(names, v.name)
		}
	}
	hint := suggest.Hint(e.Value, names)
	for key, v := range p.locals {
		if v.name == e.Value && key.node.Line() > e.Line() && hint == "" {
			hint = " (a local can only be used below its declaration)"
		}
	}
	return hint
}

func (p *program) undefined(e *ast.IdentExpr, tested bool) {
	hint := p.meant(e)
	likely := hint != ""
	if slices.Contains(plainLua, e.Value) {
		hint, likely = " (it is part of Lua, but not of the sandbox)", false
	}
	if tested && !likely {
		p.warnf(p.at(e), "nothing defines %q, so it is always nil", e.Value)
	} else {
		p.errorf(p.at(e), "nothing defines %q%s", e.Value, hint)
	}
}

// onlyUnderMain reports whether a function is main, or is reached only through main.
func (p *program) onlyUnderMain(function *variable) bool {
	main, reached := p.global("main"), false
	seen := map[*variable]bool{function: true}
	for queue := []*variable{function}; len(queue) > 0; queue = queue[1:] {
		switch v := queue[0]; {
		case v == main:
			reached = true
		case v == nil || p.open && p.globals[v.name] == v:
			return false
		default:
			for user := range v.users {
				if !seen[user] {
					seen[user], queue = true, append(queue, user)
				}
			}
		}
	}
	return reached
}
