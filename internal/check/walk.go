package check

import "github.com/yuin/gopher-lua/ast"

// block walks statements in a scope of their own.
func (p *program) block(body []ast.Stmt) { p.within(nil, nil, body, nil) }

// within is block for a scope that starts with the names that node declares, and
// may end with the condition of a repeat.
func (p *program) within(node ast.PositionHolder, names []string, body []ast.Stmt, until ast.Expr) {
	outer := len(p.scope)
	for i, name := range names {
		p.assign(p.declare(node, i, name), value{})
	}
	for _, s := range body {
		p.statement(s)
	}
	p.test(until)
	p.scope = p.scope[:outer]
}

func (p *program) statement(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.LocalAssignStmt:
		p.local(s)
	case *ast.AssignStmt:
		p.assignment(s.Lhs, s.Rhs)
	case *ast.FuncDefStmt:
		if s.Name.Func != nil {
			p.assignment([]ast.Expr{s.Name.Func}, []ast.Expr{s.Func})
		} else {
			p.evaluate(s.Name.Receiver)
			p.within(s.Func, append([]string{"self"}, parameters(s.Func)...), s.Func.Stmts, nil)
		}
	case *ast.FuncCallStmt:
		p.evaluate(s.Expr)
	case *ast.ReturnStmt:
		p.evaluateAll(s.Exprs...)
	case *ast.DoBlockStmt:
		p.block(s.Stmts)
	case *ast.IfStmt:
		p.test(s.Condition)
		p.block(s.Then)
		p.block(s.Else)
	case *ast.WhileStmt:
		p.test(s.Condition)
		p.block(s.Stmts)
	case *ast.RepeatStmt:
		p.within(nil, nil, s.Stmts, s.Condition)
	case *ast.NumberForStmt:
		p.evaluateAll(s.Init, s.Limit, s.Step)
		p.within(s, []string{s.Name}, s.Stmts, nil)
	case *ast.GenericForStmt:
		p.evaluateAll(s.Exprs...)
		p.within(s, s.Names, s.Stmts, nil)
	}
}

// local takes "local f = function" for "local function f", as the compiler does.
func (p *program) local(s *ast.LocalAssignStmt) {
	if f, ok := soleFunction(s.Exprs); ok && len(s.Names) == 1 {
		p.define(p.declare(s, 0, s.Names[0]), f)
		return
	}
	values := p.evaluateAll(s.Exprs...)
	for i, name := range s.Names {
		if v := p.declare(s, i, name); len(values) > 0 {
			p.assign(v, nth(values, i))
		}
	}
}

func (p *program) assignment(targets, sources []ast.Expr) {
	if f, ok := soleFunction(sources); ok && len(targets) == 1 {
		if name, ok := targets[0].(*ast.IdentExpr); ok {
			v, _ := p.lookUp(name.Value)
			p.define(v, f)
			return
		}
	}
	values := p.evaluateAll(sources...)
	for i, target := range targets {
		switch target := target.(type) {
		case *ast.IdentExpr:
			v, _ := p.lookUp(target.Value)
			p.assign(v, nth(values, i))
		case *ast.AttrGetExpr:
			p.setField(p.at(target), p.evaluate(target.Object), p.evaluate(target.Key))
		}
	}
}

func soleFunction(exprs []ast.Expr) (*ast.FunctionExpr, bool) {
	if len(exprs) != 1 {
		return nil, false
	}
	f, ok := exprs[0].(*ast.FunctionExpr)
	return f, ok
}

func (p *program) define(name *variable, f *ast.FunctionExpr) {
	p.assign(name, value{})
	if p.owner == nil {
		p.owner = name
		defer func() { p.owner = nil }()
	}
	p.evaluate(f)
}

// parameters includes arg, in which Lua 5.1 gives a function its extra arguments.
func parameters(f *ast.FunctionExpr) []string {
	if f.ParList.HasVargs {
		return append([]string{"arg"}, f.ParList.Names...)
	}
	return f.ParList.Names
}

func (p *program) evaluateAll(exprs ...ast.Expr) []value {
	values := make([]value, len(exprs))
	for i, e := range exprs {
		values[i] = p.evaluate(e)
	}
	return values
}

// evaluate walks an expression, which may be nil, and returns what is known of its value.
func (p *program) evaluate(e ast.Expr) value {
	switch e := e.(type) {
	case *ast.StringExpr:
		return value{source: quote(e.Value), text: e.Value}
	case *ast.NumberExpr:
		return value{source: e.Value}
	case *ast.TrueExpr:
		return value{source: "true"}
	case *ast.FalseExpr:
		return value{source: "false"}
	case *ast.IdentExpr:
		return p.use(e, false)
	case *ast.AttrGetExpr:
		p.member(p.at(e), p.evaluate(e.Object), p.evaluate(e.Key).text)
	case *ast.FuncCallExpr:
		return p.call(e)
	case *ast.FunctionExpr:
		p.within(e, parameters(e), e.Stmts, nil)
	case *ast.TableExpr:
		for _, field := range e.Fields {
			p.evaluateAll(field.Key, field.Value)
		}
	case *ast.LogicalOpExpr:
		p.test(e.Lhs)
		p.evaluate(e.Rhs)
	case *ast.RelationalOpExpr:
		p.evaluateAll(e.Lhs, e.Rhs)
	case *ast.StringConcatOpExpr:
		p.evaluateAll(e.Lhs, e.Rhs)
	case *ast.ArithmeticOpExpr:
		p.evaluateAll(e.Lhs, e.Rhs)
	case *ast.UnaryMinusOpExpr:
		p.evaluate(e.Expr)
	case *ast.UnaryLenOpExpr:
		p.evaluate(e.Expr)
	case *ast.UnaryNotOpExpr:
		p.test(e.Expr)
	}
	return value{}
}

// test walks an expression of which only the truth matters.
func (p *program) test(e ast.Expr) {
	switch e := e.(type) {
	case *ast.IdentExpr:
		p.use(e, true)
	case *ast.LogicalOpExpr:
		p.test(e.Lhs)
		p.test(e.Rhs)
	default:
		p.evaluate(e)
	}
}
